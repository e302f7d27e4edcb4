"""Print the check's findings: as text, as JSON, for GitHub Actions, or as SARIF."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from defscribe.cli.terminal import printable
from defscribe.features.check.findings import Finding
from defscribe.features.check.registry import RULES
from defscribe.syntax.module import Module

_BOLD, _RED, _YELLOW, _CYAN, _DIM = "1", "1;31", "1;33", "36", "2"
_LONGEST_LINE = 200


@dataclass(frozen=True)
class Report:
    """A finding, with what is needed of its file.

    Attributes:
        path: The file, as it is shown.
        line: The line, counted from one.
        columns: The characters of the line that are wrong, counted from zero.
        code: The line itself.
        rule: The rule's name.
        message: What is wrong.
        hint: What to do about it.
        is_error: Whether it fails the check.
    """

    path: str
    line: int
    columns: range
    code: str
    rule: str
    message: str
    hint: str
    is_error: bool


def report_of(path: str, module: Module, finding: Finding, is_error: bool) -> Report:
    """Return the report of a finding in a file, whose path is as it is shown."""
    start = module.line_start(finding.start)
    hint = finding.rule.hint
    if finding.fix and finding.is_fixable:
        title = finding.fix.title
        hint = f"{title[0].lower()}{title[1:]}; `--fix` does that"
    return Report(
        path=path,
        line=module.line_of(start) + 1,
        columns=range(finding.start - start, finding.end - start),
        code=module.text[start : module.line_end(start)],
        rule=finding.rule.name,
        message=finding.message,
        hint=hint,
        is_error=is_error,
    )


def print_reports(reports: list[Report], output_format: str, summary: str) -> None:
    """Print the reports and the summary, which goes to standard error beside a JSON document."""
    if output_format in ("json", "sarif"):
        document = _json(reports) if output_format == "json" else _sarif(reports)
        print(json.dumps(document, indent=2))
        print(summary, file=sys.stderr)
        return
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    has_colour = has_colour and os.environ.get("TERM") != "dumb"
    texts = [_github(r) if output_format == "github" else _text(r, has_colour) for r in reports]
    # A console with a narrow encoding must not turn a quoted line into a crash.
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join([*texts, summary]).encode(encoding, "replace").decode(encoding))


def _text(report: Report, has_colour: bool) -> str:
    def painted(text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if has_colour else text

    colour = _RED if report.is_error else _YELLOW
    place = painted(_safe(f"{report.path}:{report.line}:"), _BOLD)
    lines = [f"{place} {_safe(report.message)} {painted(f'[{report.rule}]', colour)}"]
    if report.columns and report.columns.stop <= _LONGEST_LINE:
        code = _safe(report.code[:_LONGEST_LINE].expandtabs(4))
        before = len(report.code[: report.columns.start].expandtabs(4))
        marks = " " * before + painted("^" * len(report.columns), colour)
        lines += [
            f"{painted(f'{report.line:6} |', _DIM)} {code}",
            f"{painted('       |', _DIM)} {marks}",
        ]
    lines.append(f"       {painted('hint:', _CYAN)} {_safe(report.hint)}")
    return "\n".join(lines)


def _safe(text: str) -> str:
    # Nearly all of thousands of lines need no change, which this finds out quickly.
    return text if text.isprintable() else printable(text)


def _json(reports: list[Report]) -> object:
    return [{"path": r.path, "line": r.line, "rule": r.rule, "message": r.message} for r in reports]


def _github(report: Report) -> str:
    """Return a workflow command, which GitHub shows at the line."""
    path, message = (printable(t).replace("%", "%25") for t in (report.path, report.message))
    path = path.replace(":", "%3A").replace(",", "%2C")
    place = f"file={path},line={report.line},col={report.columns.start + 1}"
    return f"::{_level(report)} {place},title=defscribe ({report.rule})::{message}"


def _sarif(reports: list[Report]) -> object:
    rules = [
        {"id": rule.name, "shortDescription": {"text": rule.summary}, "help": {"text": rule.hint}}
        for rule in RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "defscribe", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(each) for each in reports],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(report: Report) -> object:
    path = Path(report.path)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(report.path))
    region = {
        "startLine": report.line,
        "startColumn": report.columns.start + 1,
        "endColumn": report.columns.stop + 1,
    }
    return {
        "ruleId": report.rule,
        "level": _level(report),
        "message": {"text": report.message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _level(report: Report) -> str:
    return "error" if report.is_error else "warning"
