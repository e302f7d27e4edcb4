"""Turn what a model wrote into one clean sentence, or find that it will not do."""

import re

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.verbs import verb_stem

_SENTENCE_END = re.compile(
    r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\.\.)[.!?](?=\s)|[\r\n]|\"{3}|'{3}|`{3}"""
)
# A long line without a full stop goes on if the next one starts in lower case.
_WRAPPED = re.compile(r"\A([^\n]{45,}[^.!?\s]) *\n *(?=[a-z`(\d])")
_MAYBE_WRAPPED = re.compile(r"[^\n]{46,}\n *")
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\xa0\t", "''\"\"--  ")
_TYPE = r"(?:[\w.]++(?:\[.*?\])?(?: \| | or |, ?)?){1,3}"
_LEADING_TYPE = re.compile(rf"(?:{_TYPE} ?(?::| --?) |\({_TYPE}\):? |(?:bool|str|int|dict|list), )")
_PREAMBLE = re.compile(
    r"(?:This|The) (?:`?\w+`? )?(?:function|method|class|module) (?:is used to |will )?"
)
# The signature gives the default; the model's account of it could only repeat or contradict that.
_DEFAULT = re.compile(
    r"[,;]? ?\((?:optional|default)[^)]*\)|[,;] (?:which |by )?default.*| and defaults? to .*",
    re.IGNORECASE,
)
_OR_NONE = re.compile(r"(?:,? or\W+None\W+(?:if|when)\b|, (?:or )?\W*None\W* otherwise).*")
# What a copied sentence had before an example.
_LEADS_ON = re.compile(r",? (?:like(?: so| this)?|as follows|for example)\Z")
_NOT_PROSE = re.compile(
    r"\A\W*(?:todo|fixme|tbd|description|summary|docstring)\W*\Z|\b(?:TODO|FIXME)\b"
    r"|\A(?:[:>#@\[_-]|def |class \w+[:(]|(?:args|returns?|yields|raises|parameters):)"
    r"|[:,(]\Z|\b(?:the|an|and|or)\Z|:(?:param|return)|<\||!\[|\]\(|://|\\|\{\w"
    r"|\bone-line summary\b|\bdocstring (?:of|for) `"
    r"|\b(\w+(?:\W+\w+){0,3})(?:\W+\1\b){2}|\b(\w{3,}) \2\b",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(r"(?<=`)\w+(?=`)|\b[a-z]+_\w+")
_OPTIONAL_CLAUSE = re.compile(
    r",? and returns? |, (?:which|where|with|including|optionally) |,? (?:using|based on) "
)
_CONSTANTS = ("True", "False", "None")


def first_sentence(text: str) -> str | None:
    """Return the first sentence of a text, without its full stop, or None if it has not ended."""
    end = _SENTENCE_END.search(text := _WRAPPED.sub(r"\1 ", text))
    may_go_on = end and end[0] == "\n" and _MAYBE_WRAPPED.fullmatch(text)
    return text[: end.start()] if end and not may_go_on else None


def is_prose(sentence: str, code: str) -> bool:
    """Tell whether a sentence is whole, plain text that names nothing which the code lacks."""
    pairs = (sentence.count(left) == sentence.count(right) for left, right in ("()", "[]", "{}"))
    return (
        sentence.isprintable()
        and "\ufffd" not in sentence
        and not _NOT_PROSE.search(sentence)
        and all(pairs)
        and "` `" not in sentence
        and sentence.count("`") % 2 == sentence.count('"') % 2 == 0
        and all(name in code or name in _CONSTANTS for name in _CODE_NAME.findall(sentence))
    )


def sentence_for(entry: Entry, text: str, code: str) -> str | None:
    """Return the sentence that goes into an entry, or None if the text has none that is fit.

    Args:
        entry: The entry that the text was written for.
        text: What the model wrote, up to the end of its sentence or beyond.
        code: The function's source.
    """
    sentence = " ".join((first_sentence(text.translate(_PLAIN) + "\n\n") or "").split())
    if entry.part == Part.SUMMARY:
        sentence = _imperative(sentence, code)
    elif (kind := _LEADING_TYPE.match(sentence)) and not _NOT_PROSE.search(kind[0]):
        sentence = sentence[kind.end() :]
    if entry.part == Part.PARAMETERS:
        sentence = _DEFAULT.sub("", sentence)
    if "None" not in code and "Optional" not in code:
        sentence = _OR_NONE.sub("", sentence)
    sentence = _LEADS_ON.sub("", sentence.rstrip(". "))
    is_type = re.fullmatch(_TYPE, sentence) is not None
    is_code = re.fullmatch(r"\w+ \S+[\])]", sentence) is not None
    if is_type or is_code or len(sentence.split()) < 2 or not is_prose(sentence, code):
        return None
    # Google style reads what stands before a colon as a type, and Sphinx reads a star as markup.
    sentence = re.sub(r"(?<![`\w*])\*{1,2}\w+\b(?!\*)", r"`\g<0>`", sentence.replace(": ", ", "))
    if re.match(r"[a-z]+[ ,-]", sentence):
        sentence = sentence[0].upper() + sentence[1:]
    return sentence + "."


def shortened(summary: str, room: int) -> str:
    """Return a summary without its last clause if that, and only that, makes it fit one line."""
    if len(summary) <= room:
        return summary
    starts = (summary[: clause.start()] for clause in _OPTIONAL_CLAUSE.finditer(summary))
    fits = [text for text in starts if len(text) < room and text.count(" ") > 2]
    return next((text + "." for text in reversed(fits) if is_prose(text, summary)), summary)


def _imperative(summary: str, code: str) -> str:
    """Turn "This function reads a file and returns it" into "read a file and return it"."""
    preamble = _PREAMBLE.match(summary)
    first, _, rest = summary[preamble.end() if preamble else 0 :].partition(" ")
    if preamble and first == "is":
        return rest
    stem = verb_stem(first)
    # A function's name mostly starts with its verb.
    is_verb = preamble or re.search(rf"def _*{re.escape(first.lower()[:-1])}[_(]", code)
    if is_verb and first.endswith("s") and first not in ("has", "does") and not stem:
        stem = re.sub(r"(?:(?<=ss|sh|ch)|(?<=x))es\Z|(?<!s)s\Z", "", re.sub(r"ies\Z", "y", first))
    if not stem or (not preamble and (stem == first.lower() or rest.startswith("of "))):
        return summary
    # After "that" or "if", a verb has another subject.
    own, *others = re.split(r"(?=(?: |^)(?:that|which|if|whether|when) )", rest, maxsplit=1)
    verb = r"(?:(?<=\band )|(?<=, )|(?<=\bthen ))\w+s(?= (?:an?|the|it|its|them|all|True)\b)"
    return (
        f"{stem} " + re.sub(verb, lambda word: verb_stem(word[0]) or word[0], own) + "".join(others)
    )
