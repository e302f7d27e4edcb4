"""Which of an author's sentences are fit to learn from. The model will write like these."""

import re

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import find_item, sections_in
from defscribe.docstrings.sentences import sentence_for
from defscribe.docstrings.verbs import verb_stem
from defscribe.features.docstring.context import without_roles
from defscribe.index.texts import first_paragraph
from defscribe.syntax.words import words

# Sentences that lean on something which the code does not show.
_POINTS_ELSEWHERE = re.compile(
    r"(?i)\b(?:see|deprecated|same as|like|alias|above|below|helper|internal|legacy|version"
    r"|wrapper|override|I|we|you|your|please|note|should|must|etc|e\.g|i\.e|default)\b|[|$;*<>{}\[@]|\d\.\d"
)
_NOUN = re.compile(
    r"(?:name|path|list|number|value|index|dict|dictionary|array|string|function|object|input|data"
    r"|size|type|maximum|minimum|length|sequence|tuple|file|text|key|mapping|id|target|source"
    r"|output|directory|width|height|position|instance|current|initial|new|message|url)\b",
    re.IGNORECASE,
)
_PLAIN_WORDS = re.compile(
    r"return|given|specified|from|with|that|this|into|when|which|whether|true|false|none|each|than"
    r"|create|check|convert|compute|containing|current|otherwise|using|used|been|have|does|there"
)
_ORDER = re.compile(r"[A-Z][a-z]+(?<![^s]s)(?<!ing)(?<!ed)(?<!For)(?<!If) (?:an?|the|all) ")
_THING = re.compile(r"(?:The|An?|True if|Whether|Base|Raised|Represents?|Exception|Error) ")
_FILLER = {"the", "a", "an", "of", "to", "for", "get", "return", "use", "value", "object"}
_LEAST_GROUNDED = 0.45
_MOST_SUMMARY_WORDS = 20
_MOST_WORDS = 16


def written_for(docstring: str, slot: Entry) -> str:
    """Return the first paragraph of what an author wrote for a slot."""
    if slot.part != Part.SUMMARY:
        item = find_item(sections_in(docstring), slot)
        docstring = item.text if item else ""
    return first_paragraph(docstring)


def target_for(
    written: str, slot: Entry, context: str, is_thing: bool = False, usual: str = ""
) -> str | None:
    """Return the sentence that the model should write for a slot, if the author's words will do.

    Args:
        written: The author's words.
        slot: What they describe.
        context: The prompt. Most of a sentence's words must be in it, or it teaches guessing.
        is_thing: Whether a summary may name a thing, as for a class; else it gives an order.
        usual: A neighbour's summary, whose start and markup are the project's and so are fit too.
    """
    if without_roles(usual) == usual:
        written = without_roles(written)
    sentence = sentence_for(slot, written, context)
    if (
        not sentence
        or not sentence.isascii()
        or _POINTS_ELSEWHERE.search(_unmarked(sentence, usual))
    ):
        return None
    sentence = _with_article(sentence, slot)
    first, *others = sentence.split()
    is_summary = slot.part == Part.SUMMARY
    most = max(_MOST_SUMMARY_WORDS, len(usual.split()) + 2) if is_summary else _MOST_WORDS
    is_fit = 2 <= len(others) < most
    if is_summary:
        is_order = verb_stem(first) == first.lower() or _ORDER.match(sentence)
        is_named = is_thing and (_THING.match(sentence) or not first.endswith("s"))
        is_fit &= bool(is_order or is_named or usual.split()[:1] == [first])
    return sentence if is_fit and _grounded_share(sentence, context) >= _LEAST_GROUNDED else None


def says_only(sentence: str, name: str) -> bool:
    """Tell whether a sentence does no more than spell out a name."""
    return set(words(sentence)) <= {*words(name), *_FILLER}


def _unmarked(sentence: str, usual: str) -> str:
    return sentence.translate({ord(mark): None for mark in "|*" if mark in usual})


def _with_article(sentence: str, slot: Entry) -> str:
    """Start a parameter's sentence as most do, so that the model learns one way."""
    if slot.part not in (Part.PARAMETERS, Part.ATTRIBUTES):
        return sentence
    sentence = re.sub(r"^(?:Whether or not|(?:Specifies|Indicates) whether) ", "Whether ", sentence)
    bare = re.sub(r"^(?:An?|The) ", "", sentence)
    if not bare[1:]:
        return sentence
    if bare != sentence:
        return f"The {bare}"
    if _NOUN.match(bare) or {*words(bare)[:1]} & {*words(slot.name)} or re.match(r"\w+ of ", bare):
        return f"The {bare[0].lower() if bare[1].islower() else bare[0]}{bare[1:]}"
    return sentence


def _grounded_share(sentence: str, context: str) -> float:
    stems = {word[:4] for word in words(context)}
    telling = [word for word in words(sentence) if len(word) > 3 and not _PLAIN_WORDS.match(word)]
    return sum(word[:4] in stems for word in telling) / len(telling) if telling else 0
