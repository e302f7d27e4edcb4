"""Which of an author's sentences are fit to learn from. The model will write like these."""

import re

from defscribe.docstrings.model import Entry, Part
from defscribe.docstrings.parse import find_item, sections_of
from defscribe.docstrings.prose import sentence_for, verb_stem
from defscribe.index.texts import first_paragraph
from defscribe.syntax.words import words
from model_export.corpus.records import Record

_MARKUP = re.compile(r":\w+(?::\w+)?:`[~.]*([^`<]+)`")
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
_LEAST_GROUNDED = 0.55
_MOST_WORDS = 18


def target_for(record: Record, slot: Entry, lead: str, context: str) -> str | None:
    """Return what the model should write after a slot's lead, if the author's words will do.

    Args:
        record: The function.
        slot: One of its entries.
        lead: The words that the server starts that slot with.
        context: The prompt. Most of a sentence's words must be in it, or it teaches guessing.
    """
    if slot.part == Part.SUMMARY:
        written = record.docstring
    else:
        sections = sections_of(record.docstring.split("\n"), record.style) if record.style else []
        written = item.text if (item := find_item(sections, slot)) else ""
    written = _MARKUP.sub(r"`\1`", first_paragraph(written)).replace("``", "`")
    sentence = sentence_for(slot, written, context)
    if not sentence or not sentence.isascii() or _POINTS_ELSEWHERE.search(sentence):
        return None
    if lead == "The":
        bare = re.sub(r"^(?:An?|The) ", "", sentence)
        if bare == sentence and (_NOUN.match(bare) or words(bare)[:1] == words(slot.name)[:1]):
            sentence = f"The {bare[0].lower() if bare[1].islower() else bare[0]}{bare[1:]}"
        elif bare != sentence:
            sentence = f"The {bare}"
    elif lead == "If":
        sentence = re.sub(r"^(?:Raised (?:if|when)|When) ", "If ", sentence)
    is_fit = sentence.startswith(f"{lead} ".lstrip()) and 3 <= len(sentence.split()) <= _MOST_WORDS
    # A summary is an order: it starts with a common verb, or with a word that an article follows.
    if slot.part == Part.SUMMARY and not verb_stem(sentence.split()[0]):
        is_fit &= bool(
            re.match(
                r"[A-Z][a-z]+(?<![^s]s)(?<!ing)(?<!ed)(?<!For)(?<!If) (?:an?|the|all) ", sentence
            )
        )
    if not is_fit or _grounded_share(sentence, context) < _LEAST_GROUNDED:
        return None
    return " " + sentence.removeprefix(lead).lstrip() + "\n"


def _grounded_share(sentence: str, context: str) -> float:
    stems = {word[:4] for word in words(context)}
    telling = [word for word in words(sentence) if len(word) > 3 and not _PLAIN_WORDS.match(word)]
    return sum(word[:4] in stems for word in telling) / len(telling) if telling else 0
