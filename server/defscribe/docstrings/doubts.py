"""Tell an entry from prose that only looks like one, such as a wrapped line or a choice."""

import re

from defscribe.docstrings.items import Item, is_type_name
from defscribe.docstrings.parse import Section
from defscribe.docstrings.written import PLACEHOLDER, Written

_REMARK = re.compile(
    r"(?:Note|Warning|Caution|Important|Default|Example|Return|Raise|Yield|Type|Tip|Hint|Option)s?"
    r"|Optional|Required|See|Where|None|NOTE|WARNING|TODO|FIXME|XXX|NB|IMPORTANT|.*\..*"
)
_OPENS_LIST = re.compile(
    r"(?i)\b(?:one of|any of|these|following|either|choices?|options|values|modes|keys|fields)\b"
    r"(?! (?:to|that|which)\b)"
)
_UNFINISHED = re.compile(
    r"(?i)(?:[:,;(-]|\b(?:an?|the|this|that|of|in|to|for|with|and|or|as|by|if|is|be|are|its|e\.g\.))\Z"
)
_SAYS_IT_IS_GONE = re.compile(r"(?i)deprecated|no longer|was removed|been removed|renamed")
_ABOUT_ANOTHER_FUNCTION = re.compile(
    r"(?i)\breturn(?:s|ed)? (?:\w+ ){0,2}(?:function|callable|decorator|wrapper|closure|partial)\b"
)
_FULL_LINE = 66


def is_remark(item: Item) -> bool:
    """Tell whether something in the form of an entry is surely prose, as "Note: slow" is."""
    is_bare_word = not (item.text.strip() or item.type or item.is_field)
    return is_bare_word or bool(_REMARK.fullmatch(item.label))


def why_it_may_be_prose(
    written: Written, section: Section, item: Item, known: set[str]
) -> str | None:
    """Say why an entry whose name is no parameter's must stay; None if it is plainly an entry.

    Args:
        written: The docstring.
        section: The entry's section.
        item: The entry.
        known: The names that are parameters. Their entries show what a real one looks like here.
    """
    if item.is_loose or "{" in item.label:
        return "it is not in the form of an entry"
    if known & set(item.names):
        return "its words are also about a parameter"
    if ">>>" in item.text or PLACEHOLDER.search(item.type + item.text):
        return "it has an example or a placeholder"
    if _SAYS_IT_IS_GONE.search(item.text):
        return "it may be there to say that the parameter is gone"
    if _is_introduced(written, section):
        return "it may be about another function"
    if section.style != "sphinx" and _looks_like_prose(written, section, item, known):
        return "it may be part of the text above it"
    return None


def _is_introduced(written: Written, section: Section) -> bool:
    """Tell whether the prose above a list says that the list is not this function's own."""
    above = " ".join(written.bare[: section.lines.start]).strip()
    if (
        section.style == "sphinx"
        and above.endswith(":")
        and not above.endswith(("Args:", "Parameters:"))
    ):
        return True
    is_second = any(
        (other.style, other.title) == (section.style, section.title) and section.style != "sphinx"
        for other in written.sections[: written.sections.index(section)]
    )
    return is_second or bool(_ABOUT_ANOTHER_FUNCTION.search(above))


def _looks_like_prose(written: Written, section: Section, item: Item, known: set[str]) -> bool:
    real = [each for each in section.items if known & set(each.names)]
    earlier = [each for each in real if each.lines.start < item.lines.start]
    if section.style == "numpy" and not item.text.strip() and not is_type_name(item.type):
        return True
    # Prose between the entries, such as "The modes are:", introduces what follows it.
    in_entries = {number for each in section.items for number in each.lines}
    if any(
        written.bare[n].strip()
        for n in range(section.body.start, item.lines.start)
        if n not in in_entries
    ):
        return True
    if not earlier:
        return False
    if item.type and item.type not in ("default", "recommended") and item.text.strip():
        return False
    starts_in_lower_case = item.text.strip()[:1].islower()
    if all(each.type for each in real):
        return (
            starts_in_lower_case
            or section.style == "numpy"
            or len(real) > 1
            or _leads_on(written, earlier[-1], item)
        )
    if starts_in_lower_case and all(each.text.strip()[:1].isupper() for each in real):
        return True
    return _leads_on(written, earlier[-1], item)


def _leads_on(written: Written, entry: Item, item: Item) -> bool:
    """Tell whether an entry's text seems to go on in an item below it."""
    text = entry.text.strip()
    is_cut_by_wrapping = len(written.bare[entry.lines[-1]]) >= _FULL_LINE and text[-1:].isalnum()
    names_it = any(re.search(rf"""["'`]{re.escape(name)}["'`]""", text) for name in item.names)
    last_sentence = text.rpartition(". ")[2]
    return bool(
        is_cut_by_wrapping
        or names_it
        or _UNFINISHED.search(text)
        or _OPENS_LIST.search(last_sentence)
    )
