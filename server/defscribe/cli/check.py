"""`doc --check`: report missing and stale docstrings, without any model."""

from argparse import Namespace

from defscribe.cli.targets import Run
from defscribe.cli.terminal import printable, shown_path
from defscribe.features.coverage import is_public, needs_docstring, needs_module_docstring
from defscribe.features.update import staleness


def check(arguments: Namespace) -> int:
    """Print a line for each finding and then the coverage; the status is 1 if there was any."""
    run = Run(arguments)
    documented = missing = stale = 0
    for target, file, settings in run.files():
        module, findings = file.module, []
        named, follow = run.named(target, module), run.follow(file)
        if target.whole and needs_module_docstring(module):
            missing += 1
            findings.append((1, "the module has no docstring"))
        else:
            documented += target.whole and bool(module.definitions)
        for each in module.definitions:
            if not target.covers(each, named) or not (
                arguments.all or each in named or is_public(each)
            ):
                continue
            if each.is_documented:
                complaints = staleness(module, each)
                documented, stale = documented + 1, stale + bool(complaints)
                findings += [
                    (each.line, f"the docstring of `{each.qualified_name}` {c}") for c in complaints
                ]
            elif each in named or needs_docstring(module, each, settings, follow):
                missing += 1
                findings.append((each.line, f"`{each.qualified_name}` has no docstring"))
        for line, message in findings:
            print(printable(f"{shown_path(file.path)}:{line}: {message}"))
    total = documented + missing
    share = documented * 1000 // total / 10 if total else 100.0
    print(f"Coverage {share}%: {documented} of {total} documented, {stale} stale")
    return 2 if run.has_failed else int(bool(missing or stale))
