"""The prompt for docstrings: the code once, then one short row for each slot."""

import math
from collections.abc import Sequence
from pathlib import Path

from defscribe.docstrings.model import Entry, Part
from defscribe.docstrings.prose import first_sentence
from defscribe.models.decoding import BATCH_TOKENS, Request
from defscribe.models.excerpts import excerpt, in_class, outline_of
from defscribe.models.neighbour import Neighbour
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.words import words

_REQUEST = "```python\n{code}\n```\nWrite a one-line summary and the docstring of `{name}`."
_MODULE_REQUEST = (
    "```python\n{code}\n```\nWrite a short one-line docstring for the module `{name}`."
)
_REPLY = "```python\n"
_OPENING = '    """\n    '
# The cues are the same whatever style is written: these are the ones the model follows best.
_CUES = {
    Part.SUMMARY: "",
    Part.PARAMETERS: ":param {}: ",
    Part.ATTRIBUTES: ":ivar {}: ",
    Part.RETURNS: "Returns:\n        ",
    Part.YIELDS: "Yields:\n        ",
    Part.RAISES: ":raises {}: ",
}
_SLOT_TOKENS = 36
_MOST_CODE_TOKENS = 280
_LEAST_CODE_TOKENS = 50


def cue(entry: Entry, lead: str) -> str:
    """Return the docstring text after which the model writes an entry's prose."""
    return _CUES[entry.part].format(entry.name[-60:]) + lead


def lead_for(function: Definition, slot: Entry, insistent: bool) -> str:
    """Return the words that a slot starts with, which keep the model from writing just a type."""
    is_flag = "bool" in (slot.annotation, slot.evident_type) or slot.default in ("True", "False")
    match slot.part:
        case Part.SUMMARY if function.is_class:
            return "A" if insistent else ""
        case Part.SUMMARY:
            verb = "".join(words(function.name)[:1])
            return ("Initialize" if verb == "init" else "This function") if insistent else ""
        case Part.PARAMETERS if slot.name.startswith("*"):
            kind = "Keyword" if slot.name.startswith("**") else "Positional"
            return f"{kind} arguments to" if insistent else f"{kind} arguments"
        case Part.PARAMETERS | Part.ATTRIBUTES if is_flag:
            return "If True," if insistent else "Whether"
        case Part.PARAMETERS | Part.ATTRIBUTES:
            return f"The {' '.join(words(slot.name))}" if insistent else "The"
        case Part.RAISES:
            return "If the" if insistent else "If"
        case _:
            return "True if" if is_flag else "The" * insistent


def slots_request(
    function: Definition,
    cues: Sequence[str],
    tokenizer: ChatTokenizer,
    temperature: float = 0,
    neighbour: Neighbour | None = None,
) -> Request:
    """Return the request that continues each cue to the end of its sentence.

    The more rows there are, the shorter the code is cut, so that they fit in one batch.
    """
    # A token starts with its space, so the last one is left for the model to write.
    rows = [tokenizer.split((_OPENING + text).removesuffix(" ")) for text in cues]
    # Blank lines before the quotes change nothing; after them, the model skips the summary.
    length, blank = max(map(len, rows)), tokenizer.split("\n")
    rows = [blank * (length - len(row)) + row for row in rows]

    name = function.name[:80]

    def prompt_for(code: str, example_budget: int) -> list[str]:
        request = _REQUEST.format(code=in_class(function.owner, [code]), name=name)
        if not neighbour:
            return tokenizer.chat(request, _REPLY)
        example = _example(neighbour, example_budget, tokenizer)
        return tokenizer.chat(request, f"{_REPLY}{example}\n\ndef {name}(...):\n")

    # A further batch doubles the time, so the code and the neighbour's parameters give way first.
    row = length + _SLOT_TOKENS // 2
    least = len(prompt_for("def", 0)) + row + _LEAST_CODE_TOKENS
    batches = math.ceil(len(rows) / max(1, BATCH_TOKENS // least))
    share = BATCH_TOKENS // math.ceil(len(rows) / batches)
    example_budget = (share - least) // 2
    budget = share - row - len(prompt_for("def", example_budget))
    budget = max(_LEAST_CODE_TOKENS, min(budget, _MOST_CODE_TOKENS))
    prompt = prompt_for(excerpt(function, budget, tokenizer), example_budget)
    return Request(prompt, rows, _ends_sentence, _SLOT_TOKENS, temperature)


def module_request(
    module: Module, path: Path, tokenizer: ChatTokenizer, temperature: float
) -> Request:
    """Return the request for the summary of a file, which the model sees as an outline."""
    name = path.parent.name if path.stem == "__init__" else path.stem
    code = tokenizer.clip(outline_of(module), _MOST_CODE_TOKENS)
    prompt = tokenizer.chat(_MODULE_REQUEST.format(code=code, name=name), _REPLY)
    rows = [tokenizer.split('"""\nThis module')] * (3 if temperature else 1)
    return Request(prompt, rows, _ends_sentence, _SLOT_TOKENS, temperature)


def _example(neighbour: Neighbour, budget: int, tokenizer: ChatTokenizer) -> str:
    """Return a neighbour's docstring in the form of the cues, with the parameters that fit."""
    lines = [f'def {neighbour.name}(...):\n    """', neighbour.summary]
    for name, text in neighbour.parameters:
        line = _CUES[Part.PARAMETERS].format(name) + text
        budget -= len(tokenizer.split(f"\n    {line}"))
        if budget >= 0:
            lines.append(line)
    return "\n    ".join([*lines, '"""'])


def _ends_sentence(row: int, text: str) -> bool:
    return first_sentence(text) is not None
