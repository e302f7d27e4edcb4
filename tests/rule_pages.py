"""Make the pages under docs/rules from the rules. Run this file after a rule has changed."""

from inspect import cleandoc
from pathlib import Path
from textwrap import dedent

from checking import findings, surroundings
from defscribe.features.check.registry import RULES
from defscribe.syntax.module import Module

FOLDER = Path(__file__).parent.parent / "docs/rules"


def code_of(example):
    return dedent(example).strip() + "\n"


def findings_with_every_rule(example):
    return findings(Module(code_of(example)), surroundings(RULES, style="google"))


def mended_by(rule):
    if rule.needs_prose:
        return "the model"
    [finding] = findings_with_every_rule(rule.example)
    if finding.is_fixable:
        return "`--fix`"
    return "a quick fix" if finding.fix else "you"


def page(rule):
    [finding] = findings_with_every_rule(rule.example)
    paragraphs = (" ".join(each.split()) for each in cleandoc(rule.reason).split("\n\n"))
    parts = [
        f"# {rule.name}",
        f"{rule.summary[0].upper()}{rule.summary[1:]}. {next(paragraphs)}",
        *paragraphs,
        "## Example",
        f"```python\n{code_of(rule.example)}```",
        f"> {finding.message}",
        "Mended:",
        f"```python\n{code_of(rule.mended)}```",
        "[All rules](README.md)",
    ]
    return "\n\n".join(parts) + "\n"


def index():
    rows = [
        f"| [`{rule.name}`]({rule.name}.md) | {rule.summary} "
        f"| {'on' if rule.is_default else 'off'} | {mended_by(rule)} |"
        for rule in RULES.values()
    ]
    return "\n".join(
        [
            "# Rules",
            "",
            "The rules of [`doc --check`](../checking.md). These pages are made from the modules in"
            " `server/defscribe/features/check/rules/` by `python tests/rule_pages.py`.",
            "",
            "| Rule | Reports that | Default | Mended by |",
            "|---|---|---|---|",
            *rows,
            "",
        ]
    )


def pages():
    return {"README.md": index()} | {f"{name}.md": page(rule) for name, rule in RULES.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, "utf-8")
