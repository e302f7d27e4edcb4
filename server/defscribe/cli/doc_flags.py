"""The flags of the `doc` command, and which of them go together."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from defscribe.settings import STYLES

_ONLY_FOR_WRITING = ("write", "update", "convert", "skeleton", "interactive")
_ONLY_FOR_CHECKING = (
    "fix",
    "select",
    "extend_select",
    "ignore",
    "per_file_ignores",
    "fail_under",
    "output_format",
)


def add_doc_flags(doc: ArgumentParser) -> None:
    """Add the flags that `doc` does not share with other commands."""
    add = doc.add_argument
    add("--all", action="store_true", help="also private and nested ones, dunders and tests")
    add("--since", metavar="REV", help="only definitions that changed since a git revision")
    add("--exclude", action="append", metavar="GLOB", help="leave out these files too")
    add("--force-exclude", action="store_true", help="leave out excluded files even if named")
    add("--style", choices=STYLES, help="for new docstrings; with --update or --convert, for all")

    add = doc.add_argument_group("writing").add_argument
    add("--update", action="store_true", help="also mend docstrings that are there")
    add("--convert", action="store_true", help="only convert to the style, with no model")
    add("--skeleton", action="store_true", help="write TODO in place of prose, with no model")
    add("--interactive", action="store_true", help="accept, skip or edit each docstring")
    add("--line-length", type=int, metavar="N", help="default: the project's own")

    add = doc.add_argument_group("checking").add_argument
    add("--check", action="store_true", help="report missing and wrong docstrings, with no model")
    add("--fix", action="store_true", help="mend order, types, defaults and sure renames in place")
    rules: dict[str, Any] = {"action": "extend", "type": _names, "metavar": "RULES"}
    add("--select", **rules, help="only these rules, with commas between them, or ALL")
    add("--extend-select", **rules, help="these rules too")
    add("--ignore", **rules, help="not these rules")
    add("--per-file-ignores", action=_RulesByFile, metavar="GLOB:RULES", help="not in these files")
    add("--fail-under", type=float, metavar="N", help="the coverage, in per cent, that is enough")
    add("--output-format", choices=("text", "json", "github", "sarif"), help="default: text")


def conflict_in(arguments: Namespace) -> str | None:
    """Say which flag does not go with the others, if any."""
    for name in _ONLY_FOR_WRITING if arguments.check else _ONLY_FOR_CHECKING:
        value = getattr(arguments, name)
        if value is not None and value is not False:
            flag = f"--{name.replace('_', '-')}"
            if arguments.check:
                return f"--check does not go with {flag}; --check --fix mends what needs no prose"
            return f"{flag} needs --check"
    if arguments.since == "":
        return "--since needs a revision"
    return None


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


class _RulesByFile(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        glob, _, rules = value.rpartition(":")
        if not glob:
            parser.error(f"{flag} takes GLOB:RULES, such as 'scripts/*:missing-docstring'")
        table = getattr(namespace, self.dest) or {}
        table.setdefault(glob, []).extend(_names(rules))
        setattr(namespace, self.dest, table)
