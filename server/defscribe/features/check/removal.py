"""The fault of an entry whose name the code no longer has."""

from defscribe.docstrings import merge
from defscribe.docstrings.outline import Part
from defscribe.docstrings.parse import items_of
from defscribe.features.check.rule import Fault, Fix, Subject


def entry_to_remove(subject: Subject, part: Part, name: str, complaint: str) -> Fault:
    """Return a fault whose fix removes an entry. Its words go, so the author must ask for it."""
    own = [item for item in items_of(subject.written.sections, part) if name in item.names]
    fix = None
    if all(item.names == (name,) for item in own):
        words = subject.words_of(number for item in own for number in item.lines)
        result = merge.without_entry(subject.written, name, part)
        fix = Fix(f"Remove the entry `{name}`", result, is_safe=False, removed=words)
    return Fault(complaint, own[0].lines.start, name, fix)
