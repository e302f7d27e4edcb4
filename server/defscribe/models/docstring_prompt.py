"""The prompt for docstrings: the code once, then one short row for each slot."""

import math
from collections.abc import Sequence

from defscribe.docstrings.model import Entry, Part
from defscribe.docstrings.prose import first_sentence
from defscribe.models.decoding import BATCH_TOKENS, Request
from defscribe.models.excerpts import excerpt, in_class
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition

_REQUEST = "```python\n{code}\n```\nWrite a one-line summary and the docstring of `{name}`."
_REPLY = "```python\n"
_OPENING = '    """\n    '
# The cues are the same whatever style is written: these are the ones the model follows best.
_CUES = {
    Part.SUMMARY: "",
    Part.PARAMETERS: ":param {}: ",
    Part.RETURNS: "Returns:\n        ",
    Part.YIELDS: "Yields:\n        ",
    Part.RAISES: ":raises {}: ",
}
_SLOT_TOKENS = 36
_MOST_ROWS = 6
_MOST_CODE_TOKENS = 280
_LEAST_CODE_TOKENS = 80


def cue(entry: Entry, lead: str) -> str:
    """Return the docstring text after which the model writes an entry's prose."""
    return _CUES[entry.part].format(entry.name[-60:]) + lead


def slots_request(
    function: Definition, cues: Sequence[str], tokenizer: ChatTokenizer, temperature: float = 0
) -> Request:
    """Return the request that continues each cue to the end of its sentence.

    The more rows there are, the shorter the code is cut, so that they fit in one batch.
    """
    # A token starts with its space, so the last one is left for the model to write.
    rows = [tokenizer.split((_OPENING + text).removesuffix(" ")) for text in cues]
    # Blank lines before the quotes change nothing; after them, the model skips the summary.
    length, blank = max(map(len, rows)), tokenizer.split("\n")
    rows = [blank * (length - len(row)) + row for row in rows]

    def prompt_for(code: str) -> list[str]:
        code = in_class(function.owner, [code])
        return tokenizer.chat(_REQUEST.format(code=code, name=function.name[:80]), _REPLY)

    batch = math.ceil(len(rows) / math.ceil(len(rows) / _MOST_ROWS))
    budget = BATCH_TOKENS // batch - len(prompt_for("def")) - length - _SLOT_TOKENS // 2
    budget = max(_LEAST_CODE_TOKENS, min(budget, _MOST_CODE_TOKENS))
    prompt = prompt_for(excerpt(function, budget, tokenizer))
    return Request(prompt, rows, _ends_sentence, _SLOT_TOKENS, temperature)


def _ends_sentence(row: int, text: str) -> bool:
    return first_sentence(text) is not None
