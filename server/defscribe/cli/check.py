"""`doc --check`: report missing and wrong docstrings, and mend some, without any model."""

import gc
import sys
from argparse import Namespace
from dataclasses import dataclass
from functools import partial

from defscribe.cli.reports import Report, print_reports, report_of
from defscribe.cli.targets import Run, Target
from defscribe.cli.terminal import shown_path
from defscribe.errors import DefscribeError
from defscribe.features.check.findings import Finding, findings_in, safe_fixes
from defscribe.features.check.rule import Surroundings
from defscribe.features.docstring.plan import MISSING_DOCSTRING, Plan, Scope
from defscribe.features.verify import verified_text
from defscribe.python_file import PythonFile
from defscribe.settings import Settings
from defscribe.syntax.module import Module


@dataclass
class _Tally:
    """The counts of a whole run.

    Attributes:
        documented: The docstrings that are there.
        missing: Those that are due and are not.
        stale: Those that have a finding.
        fixable: The findings that `--fix` would mend.
        fail_under: The highest coverage that any file's project asks for.
    """

    documented: int = 0
    missing: int = 0
    stale: int = 0
    fixable: int = 0
    fail_under: float | None = None

    @property
    def is_under(self) -> bool:
        return self.documented * 100 < (self.fail_under or 0) * (self.documented + self.missing)

    def add(self, module: Module, scope: Scope, plan: Plan, findings: list[Finding]) -> None:
        has_own = scope.whole and scope.is_new and module.definitions and module.has_docstring
        self.documented += len(plan.documented) + int(bool(has_own))
        self.missing += len(plan.undocumented) + int(plan.lacks_module_docstring)
        self.stale += len({each.definition for each in findings if each.fault})
        self.fixable += len([each for each in findings if each.is_fixable])

    def summary(self) -> str:
        total = self.documented + self.missing
        share = self.documented * 1000 // total / 10 if total else 100.0
        lines = [f"Coverage {share}%: {self.documented} of {total} documented, {self.stale} stale"]
        if self.is_under:
            lines.insert(0, f"The coverage is under the {self.fail_under:g}% that is asked for.")
        if self.fixable:
            lines.insert(0, f"--fix mends {self.fixable} of these.")
        return "\n".join(lines)


def check(arguments: Namespace) -> int:
    """Print the findings and then the coverage. The status is 1 if they fail the check."""
    # A file's lines and definitions are many small objects, all of which live until it is done.
    gc.freeze()
    gc.set_threshold(50_000)
    run, tally = Run(arguments), _Tally()
    reports: list[Report] = []
    for target, file, settings in run.files():
        options = run.options(file)
        if options.fail_under is not None:
            tally.fail_under = max(options.fail_under, tally.fail_under or 0)
        file, findings = _check_file(run, target, file, settings, tally)
        path = shown_path(file.path)
        for each in findings:
            # Where some coverage is enough, no one missing docstring is an error.
            is_allowed = options.fail_under is not None and each.rule.name == MISSING_DOCSTRING
            reports.append(report_of(path, file.module, each, is_error=not is_allowed))
    print_reports(reports, arguments.output_format or "text", tally.summary())
    if run.has_failed:
        return 2
    return int(tally.is_under or any(each.is_error for each in reports))


def _check_file(
    run: Run, target: Target, file: PythonFile, settings: Settings, tally: _Tally
) -> tuple[PythonFile, list[Finding]]:
    """Return a file as it is after any fixes, and the findings that are left in it."""
    rules = run.options(file).rules_for(run.real_path(file.path))
    surroundings = Surroundings(rules, settings, run.follow(file), partial(run.history, file))
    scope, plan = run.plan(target, file, settings)
    findings = findings_in(file.module, plan, surroundings)
    if run.arguments.fix and any(each.is_fixable for each in findings):
        try:
            file = _fixed(run, file, findings, surroundings)
        except (DefscribeError, OSError) as error:
            run.complain(f"{file.path}: {getattr(error, 'strerror', None) or error}")
        scope, plan = run.plan(target, file, settings)
        findings = findings_in(file.module, plan, surroundings)
    tally.add(file.module, scope, plan, findings)
    return file, findings


def _fixed(
    run: Run, file: PythonFile, findings: list[Finding], surroundings: Surroundings
) -> PythonFile:
    """Make a file's safe fixes, tell the user of each, and return the file as it is then."""
    edits, mended = safe_fixes(file.module, findings, surroundings)
    if not edits:
        return file
    text = verified_text(file.module, edits)
    file.write(text)
    if run.arguments.output_format in (None, "text"):
        sys.stdout.buffer.write(file.diff(text, shown_path(file.path).lstrip("/")))
        sys.stdout.flush()
    for each in sorted(mended, key=lambda each: each.start):
        run.say(f"{file.path}:{file.module.line_of(each.start) + 1}: fixed: {each.message}")
    return PythonFile(file.path)
