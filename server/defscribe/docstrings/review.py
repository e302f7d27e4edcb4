"""Compare what a docstring says with the signature that it stands under."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher

from defscribe.docstrings.outline import Docstring, Entry, Part
from defscribe.docstrings.parse import Item, find_item
from defscribe.docstrings.written import Written
from defscribe.syntax.words import words

# Prose that only looks like an entry, such as "Note: this is slow" among the parameters.
_PROSE = re.compile(r"[A-Z][a-z]+|[A-Z]{3,}|.*\..*|default|defaults|example|note|see|type|optional")

_OTHERS_ELSEWHERE = re.compile(r"(?:other|remaining) (?:arguments|parameters),? (?:see|are)", re.I)
_REFERENCE = re.compile(r"\b(?:[Ss]ee|override|[Ss]ame as)\b|:(?:func|meth)\w*:`")


@dataclass(frozen=True)
class Review:
    """How a docstring's parameters differ from the signature's.

    Attributes:
        order: The signature's names, without stars.
        missing: The parameters that have no entry.
        gone: The names that have an entry but no parameter.
        renamed: The new name for each entry whose parameter was renamed.
        is_listed: Whether the docstring lists parameters at all.
    """

    order: tuple[str, ...]
    missing: tuple[Entry, ...]
    gone: tuple[str, ...]
    renamed: dict[str, str]
    is_listed: bool


def parameter_items(written: Written) -> list[Item]:
    """Return the entries of every section that lists parameters."""
    return [
        item for each in written.sections if each.part == Part.PARAMETERS for item in each.items
    ]


def review(written: Written, parameters: Docstring, accepted: Collection[str] = ()) -> Review:
    """Compare a docstring with some parameters.

    Args:
        written: The docstring.
        parameters: The signature's.
        accepted: Other names that a call may use, such as those of overloads.
    """
    order = tuple(entry.name.lstrip("*") for entry in parameters)
    items = parameter_items(written)
    told = {name: item for item in items if not item.is_type for name in item.names}
    strange = [
        name
        for name, item in told.items()
        if name not in (*order, *accepted, "self", "cls") and (item.text or item.type)
        if not _PROSE.fullmatch(name)
    ]
    missing = [entry for entry in parameters if entry.name.lstrip("*") not in told]
    takes_any = any(entry.name.startswith("*") for entry in parameters)
    takes_keywords = any(entry.name.startswith("**") for entry in parameters)

    renamed = {}
    for name in strange:
        place = [each for each in told if each not in ("self", "cls")].index(name)
        new = parameters[place] if place < len(parameters) else None
        if new in missing and new and not new.name.startswith("*"):
            old = find_item(written.sections, Entry(Part.PARAMETERS, name))
            same_type = bool(old and new.annotation) and _type(old) == _plain(new.annotation)
            if _similar(name, new.name) or (same_type and not takes_keywords):
                renamed[name] = new.name
                missing.remove(new)
    gone = [name for name in strange if name not in renamed]
    # `*args` can stand only for entries that it has none of its own beside.
    if gone and (takes_keywords or (takes_any and any(e.name.startswith("*") for e in missing))):
        gone, missing = [], [entry for entry in missing if not entry.name.startswith("*")]
    return Review(order, tuple(missing), tuple(gone), renamed, bool(items))


def complaints(found: Review, written: Written) -> list[str]:
    """Say what is stale. A docstring without sections never is, nor one that leaves out `*args`."""
    if not written.style:
        return []
    text = "".join(written.lines)
    # Without a plain list, any mention will do; with one, a mention as code, such as `name`.
    is_plain = found.is_listed and all(each.is_tidy for each in written.sections)
    mention = r"[`*]{}[`*=]" if is_plain else r"\b{}\b"
    refers = _OTHERS_ELSEWHERE.search(text) or (not found.is_listed and _REFERENCE.search(text))
    lacking = [
        entry.name
        for entry in found.missing
        if entry.name[0] not in "*_" and not refers
        if not re.search(mention.format(entry.name), text)
    ]
    return [
        *(f"has `{old}`, which is now `{new}`" for old, new in found.renamed.items()),
        *(f"has `{name}`, which is not a parameter" for name in found.gone),
        *([f"lacks {', '.join(f'`{name}`' for name in lacking)}"] if lacking else []),
    ]


def _similar(old: str, new: str) -> bool:
    short, long = sorted((words(old), words(new)), key=lambda each: len("".join(each)))
    is_cut = len("".join(short)) > 2 and "".join(long).startswith("".join(short))
    return set(short) <= set(long) or is_cut or SequenceMatcher(None, old, new).ratio() >= 0.7


def _type(item: Item | None) -> str:
    return _plain(re.sub(r",\s*(?:optional|default).*", "", item.type)) if item else ""


def _plain(annotation: str) -> str:
    return re.sub(r"[\s`'\"]", "", annotation)
