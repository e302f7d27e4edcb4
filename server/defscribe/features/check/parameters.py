"""The rule that a docstring's parameters are those of the signature."""

import re

from defscribe.features.docstring.update import Update, has_sections
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

_OTHERS_ELSEWHERE = re.compile(r"(?i)(?:other|remaining) (?:arguments|parameters),? (?:see|are)")


def staleness(module: Module, definition: Definition) -> list[str]:
    """Say how a docstring's list of parameters disagrees with the signature."""
    update = Update(module, definition)
    if not has_sections(definition) or not update.written or not update.review.is_listed:
        return []
    found, text = update.review, "".join(update.written.lines)
    # Beside a plain list, only a mention as code describes a parameter; otherwise any does.
    is_plain = all(section.is_tidy for section in update.written.sections)
    mention = r"[`*]{}[`*=]" if is_plain else r"\b{}\b"
    lacking = [
        f"`{entry.name}`"
        for entry in found.missing
        if entry.name[0] not in "*_" and not re.search(mention.format(entry.name), text)
    ]
    complaints = [f"has `{old}`, which is now `{new}`" for old, new in found.renamed.items()]
    complaints += [f"has `{name}`, which is not a parameter" for name in found.gone]
    if lacking and not _OTHERS_ELSEWHERE.search(text):
        complaints.append(f"lacks {', '.join(lacking)}")
    return complaints
