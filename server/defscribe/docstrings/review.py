"""Compare the parameters that a docstring lists with those of its signature."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from defscribe.docstrings.doubts import is_remark, why_it_may_be_prose
from defscribe.docstrings.items import Item
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import KEYWORD_FIELDS, KEYWORD_TITLES, RESULTS, Section, items_of
from defscribe.docstrings.signature import Signature
from defscribe.docstrings.spelling import is_respelling
from defscribe.docstrings.written import Written

# What starts a line that describes a name in a form of the author's own.
_OWN_FORM = re.compile(
    r"\s*(?:(?:[-*+]|\d+[.)]|[A-Z]\w+(?: \w+)?:) +)?[`*\\]*(\w+)[`*]*"
    r"\s*(?:\(.*?\)\s*)?(?::|--? |[\u2013\u2014]|$)"
    r"|\s*[@:\\](?:param|arg|key)\w*:? +(?:[\w.\[\]]+ +(?=\w+:))?[`*\\]*(\w+)"
)
_ASIDE = re.compile(r"\s*(?:default|type|note|example|warning)\s*(?::|$)")


@dataclass
class Review:
    """How a docstring's parameters differ from the signature's.

    Attributes:
        order: The signature's names, without stars.
        is_listed: Whether the docstring lists parameters at all.
        missing: The parameters that have no entry.
        renamed: The new name for each entry whose parameter was surely renamed.
        gone: The names that are plainly an entry's, and plainly no parameter's.
        doubts: The other names that are no parameter's, each with why its entry may be right.
    """

    order: tuple[str, ...]
    is_listed: bool
    missing: list[Entry] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)

    @property
    def possible_names(self) -> list[str]:
        """The parameters that an entry in `gone` may have been renamed to."""
        names = [entry.name for entry in self.missing if not entry.name.startswith("*")]
        return names if self.gone else []


def review(written: Written, signature: Signature, renames: Mapping[str, str]) -> Review:
    """Compare a docstring with a signature, given the renames that are known from elsewhere."""
    items = items_of(written.sections, Part.PARAMETERS)
    known = set(signature.names)
    listed = {name for item in items for name in _names_in(item, known) if not item.is_type}
    found = Review(signature.names, bool(items))
    if not known <= listed and not written.has_shared_text:
        described = listed | _described_in_prose(written)
        found.missing = [e for e in signature.parameters if e.name.lstrip("*") not in described]

    for section, item, name in _unknown_entries(written, known):
        if new := _new_name(name, found.missing, renames):
            found.renamed[name] = new.name.lstrip("*")
            found.missing.remove(new)
        elif (
            name in found.renamed
            or name in signature.other_names
            or (signature.takes("**") and _is_for_keywords(written, section, item))
        ):
            continue
        elif doubt := _doubt(written, signature, found, section, item, name):
            found.doubts[name] = doubt
        elif name not in found.gone:
            found.gone.append(name)
    found.gone = [name for name in found.gone if name not in found.doubts]
    if len(listed - known) > len(found.renamed) + len(found.gone):
        # The further entries say what `*args` and `**kwargs` take.
        found.missing = [entry for entry in found.missing if not entry.name.startswith("*")]
    return found


def _names_in(item: Item, known: set[str]) -> tuple[str, ...]:
    """Return an entry's names; in `:param token str:`, name and type are swapped."""
    first_word = item.type.partition(" ")[0]
    is_swapped = not item.is_type and first_word in known and not known & set(item.names)
    # Only a Sphinx field has its type before its name, where the two are easily confused.
    return (first_word,) if is_swapped and item.is_field else item.names


def _unknown_entries(written: Written, known: set[str]) -> list[tuple[Section, Item, str]]:
    return [
        (section, item, name)
        for section in written.sections
        if section.part == Part.PARAMETERS
        for item in section.items
        if not item.is_type and not is_remark(item)
        for name in _names_in(item, known)
        if name not in known
    ]


def _described_in_prose(written: Written) -> set[str]:
    """Return the names that start a line outside the results, as entries in any form do."""
    results = {n for section in written.sections if section.part in RESULTS for n in section.lines}
    # Within an entry, "default: 1" is about that entry, and not about a parameter of that name.
    inner = (n for item in items_of(written.sections, Part.PARAMETERS) for n in item.lines[1:])
    skipped = results | {n for n in inner if _ASIDE.match(written.bare[n])}
    starts = (_OWN_FORM.match(line) for n, line in enumerate(written.bare) if n not in skipped)
    return {start[1] or start[2] for start in starts if start}


def _new_name(old: str, missing: list[Entry], renames: Mapping[str, str]) -> Entry | None:
    if old in renames:
        found = [entry for entry in missing if entry.name.lstrip("*") == renames[old]]
    elif old.startswith("__"):
        found = []  # Such an entry is about a positional argument, whatever the code calls that.
    else:
        found = [entry for entry in missing if is_respelling(old, entry.name)]
    return found[0] if len(found) == 1 else None


def _is_for_keywords(written: Written, section: Section, item: Item) -> bool:
    is_field = written.bare[item.lines.start].lstrip(" \t:").startswith(KEYWORD_FIELDS)
    is_section = section.title in (*KEYWORD_TITLES, "other parameters")
    return is_section or (item.is_field and is_field)


def _doubt(
    written: Written, signature: Signature, found: Review, section: Section, item: Item, name: str
) -> str | None:
    if reason := signature.why_it_may_take(name, bool(item.type)):
        return reason
    for entry in found.missing:
        if entry.name.startswith("*"):
            return f"`{entry.name}` may take it"
    return why_it_may_be_prose(written, section, item, set(signature.names))
