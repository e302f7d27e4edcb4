"""`doc --check`: report missing and stale docstrings, without any model."""

from argparse import Namespace

from defscribe.cli.targets import Run
from defscribe.cli.terminal import printable, shown_path
from defscribe.features.check.parameters import staleness


def check(arguments: Namespace) -> int:
    """Print a line for each finding and then the coverage; the status is 1 if there was any."""
    run = Run(arguments)
    documented = missing = stale = 0
    for target, file, settings in run.files():
        module, findings = file.module, []
        scope, plan = run.plan(target, file, settings)
        if plan.lacks_module_docstring:
            findings.append((1, "the module has no docstring"))
        elif scope.whole and module.definitions:
            documented += 1
        for each in plan.undocumented:
            findings.append((each.line, f"`{each.qualified_name}` has no docstring"))
        missing += len(findings)
        documented += len(plan.documented)
        for each in plan.documented:
            if complaints := staleness(module, each):
                stale += 1
            for complaint in complaints:
                findings.append(
                    (each.line, f"the docstring of `{each.qualified_name}` {complaint}")
                )
        findings.sort(key=lambda finding: finding[0])
        for line, message in findings:
            print(printable(f"{shown_path(file.path)}:{line}: {message}"))
    total = documented + missing
    share = documented * 1000 // total / 10 if total else 100.0
    print(f"Coverage {share}%: {documented} of {total} documented, {stale} stale")
    return 2 if run.has_failed else int(bool(missing or stale))
