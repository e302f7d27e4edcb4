"""The `stress-edits` command: update and convert real docstrings, and look for any harm done."""

import difflib
import doctest
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from defscribe.docstrings.parse import sections_in, style_of
from defscribe.errors import DefscribeError
from defscribe.features.docstring.update import Revision, has_sections
from defscribe.features.docstring.write import docstring_change, slots_for
from defscribe.features.verify import edited_function
from defscribe.python_file import PythonFile
from defscribe.settings import STYLES, Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.workspace import python_files
from model_export.evaluation.readers import Entries, griffe_entries, napoleon_entries

_HEADING = re.compile(
    r"^\s*(?:(?:Keyword|Other) )?(?:Arguments|Parameters|Args|Params|Kwargs|Returns?|Yields?"
    r"|Raises?|Attributes) ?:?$|^\s*(?:args|returns?|raises):$"
    r"|^\s*:\w*type\b[^:]*:"
    r"|^\s*:(?:param(?:eter)?|arg(?:ument)?|key(?:word)?|kwarg|"
    r"returns?|yields?|raises?|except\w*|[ic]?var)(?=[ :])",
    re.MULTILINE,
)


def stress_edits(packages: list[Path], log: Path | None) -> None:
    """Print what updating and each conversion did. New entries get one fixed sentence.

    Raises:
        DefscribeError: If any change did harm.
    """
    counts: Counter[str] = Counter()
    diffs = []
    for path, module, definition in _documented(packages):
        assert definition.docstring
        before, place = definition.docstring.value, f"{path}:{definition.line}"
        for style in (None, *STYLES):
            job = f"convert to {style}" if style else "update"
            after, notes = _revised(module, definition, style)
            counts[f"{job}: reported"] += bool(notes)
            if after == before and not notes:
                continue
            counts[f"{job}: changed"] += after != before
            findings = list(_findings(definition, after, notes, style))
            counts.update(kind for kind, _ in findings)
            found = [f"{kind}: {particulars}" for kind, particulars in findings]
            lines = difflib.unified_diff(before.split("\n"), after.split("\n"), lineterm="")
            diffs.append("\n".join([f"=== {place}: {job}", *notes, *found, *[*lines][2:], ""]))
        counts["docstrings with sections"] += 1
    if log:
        log.write_text("\n".join(diffs), "utf-8")
    for label, count in sorted(counts.items()):
        print(f"{count:7,}  {label}")
    if any(label.startswith("harm") for label in counts):
        raise DefscribeError("some changes did harm; --log shows them")


def _documented(packages: list[Path]) -> Iterator[tuple[Path, Module, Definition]]:
    for path in (path for package in packages for path in python_files(package)):
        with suppress(DefscribeError):
            module = PythonFile(path).module
            for definition in module.definitions:
                if definition.node and has_sections(definition):
                    yield path, module, definition


def _revised(module: Module, definition: Definition, style: str | None) -> tuple[str, list[str]]:
    """Return a docstring after its update, or its conversion to a style, and what was reported."""
    settings, revision = Settings(style=style), Revision(update=not style, convert=bool(style))
    slots = slots_for(module, definition, settings, revision)
    filled = tuple(replace(slot, text="New text.") for slot in slots)
    try:
        edits, notes = docstring_change(module, definition, filled, settings, revision)
    except DefscribeError as error:
        edits, notes = [], [str(error)]
    after = edited_function(module, definition, edits) if edits else definition
    assert after.docstring
    return after.docstring.value, notes


def _findings(
    definition: Definition, after: str, notes: list[str], style: str | None
) -> Iterator[tuple[str, str]]:
    """Yield each kind of harm that a change did, with the particulars."""
    assert definition.docstring
    before = definition.docstring.value
    if after == before:
        return
    if lost := set(_words(before) - _words(after)) - set(_words(" ".join(notes))):
        yield "harm: a word was lost and not reported", " ".join(lost)
    if _examples(before) != _examples(after):
        yield "harm: a doctest changed", ""
    if not style:
        return
    styles = {section.style for section in sections_in(before) if section.part}
    if len(styles) > 1:
        yield "not compared: the styles were mixed", ""
        return
    old_style, header = style_of(before) or "", definition.source.text[: definition.colon]
    annotation = _words(header[definition.header.start :].partition("->")[2])
    napoleon, griffe = napoleon_entries(before, old_style), griffe_entries(before, old_style)
    if difference := _difference(napoleon, napoleon_entries(after, style), annotation):
        yield "harm: napoleon reads an entry differently", difference
    griffe_after = griffe_entries(after, style)
    if "sphinx" in (old_style, style):  # Its reader for that style knows no field for yields.
        griffe_after["yields", ""] = griffe["yields", ""]
    if difference := _difference(griffe, griffe_after, annotation):
        # Mostly, griffe had missed a section or a type which the conversion made readable.
        if _difference(napoleon, griffe, Counter()):
            yield "griffe reads it differently, and had misread the original", difference
        else:
            yield "harm: griffe reads an entry differently", difference


def _difference(before: Entries, after: Entries, annotation: Counter[str]) -> str:
    """Say how two readings differ, apart from a result's type that comes from the signature."""
    for key in sorted(before.keys() | after.keys()):
        allowed = annotation if key[0] in ("returns", "yields") else Counter[str]()
        lost, gained = before[key] - after[key], after[key] - before[key] - allowed
        if lost or gained:
            return f"{' '.join(key)} lost {[*lost][:5]} and gained {[*gained][:5]}"
    return ""


def _words(text: str) -> Counter[str]:
    """Count a docstring's words, without those of headings and field names."""
    return Counter(re.findall(r"\w+", _HEADING.sub("", text)))


def _examples(text: str) -> list[tuple[str, str]] | None:
    with suppress(ValueError):
        return [(each.source, each.want) for each in doctest.DocTestParser().get_examples(text)]
    return None
