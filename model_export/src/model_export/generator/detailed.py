"""Examples of detailed sentences, which were written from the prompt alone (model-labelled).

Authors say much that their code does not show, so a model that imitates only them learns to guess.
"""

import gzip
import hashlib
import json
import random
from pathlib import Path
from typing import Any

from defscribe.docstrings.outline import Entry, Part
from defscribe.features.docstring.context import ProjectView
from defscribe.models.prompts.docstring import code_shown, slots_request
from defscribe.models.prompts.wordings import DETAILED, Cue
from defscribe.models.tokenizer import END_OF_TURN, START_OF_TURN, ChatTokenizer
from defscribe.syntax.definitions import Definition
from model_export.generator.docstring_modes import slot_rows, without_own_note
from model_export.generator.example import Example, Workspace

_RESULTS = {"": Part.SUMMARY, ":return": Part.RETURNS, ":yield": Part.YIELDS}


def digest_of(code: str) -> str:
    """Return the key of a function's sentences, given its code as the prompt shows it."""
    return hashlib.sha256(code.encode()).hexdigest()[:16]


class DetailedSentences:
    """A file with one JSON object a line.

    Each has a function's `name` and its `sentences`, by parameter, "" for the summary, ":return"
    or ":yield". With a `digest`, the function is looked for in the corpus. With a `prompt`, the
    line is an example by itself.
    """

    def __init__(self, path: Path) -> None:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        self._with_prompts = [each for each in records if "prompt" in each]
        self._by_digest = {
            each["digest"]: each["sentences"] for each in records if "digest" in each
        }
        self._names = {each["name"] for each in records}

    def ready_examples(self, tokenizer: ChatTokenizer, chance: random.Random) -> list[Example]:
        """Return the examples of the lines that have their prompts."""
        return [_ready(each, tokenizer, chance) for each in self._with_prompts]

    def example(self, workspace: Workspace, path: str, function: Definition) -> Example | None:
        """Make an example of a function of the corpus, if there are sentences for it."""
        if function.name not in self._names or function.is_class or not function.node:
            return None
        tokenizer = workspace.tokenizer
        if not (sentences := self._by_digest.get(digest_of(code_shown(function, tokenizer)))):
            return None
        view = ProjectView(workspace.index, path, workspace.modules[path], function)
        texts = _by_cue(sentences)
        context = without_own_note(view.context(), function)
        prompt = slots_request(function, list(texts), tokenizer, context).prompt
        return Example(prompt, slot_rows(function.name, texts, tokenizer, workspace.chance))


def _ready(record: dict[str, Any], tokenizer: ChatTokenizer, chance: random.Random) -> Example:
    source, _, reply = record["prompt"].removeprefix(START_OF_TURN).partition(END_OF_TURN)
    target, _, code = source.partition("\n")
    rows = slot_rows(record["name"], _by_cue(record["sentences"]), tokenizer, chance)
    return Example(tokenizer.terse(target, code, reply), rows)


def _by_cue(sentences: dict[str, str]) -> dict[Cue, str]:
    return {
        Cue(
            Entry(_RESULTS[key]) if key in _RESULTS else Entry(Part.PARAMETERS, key), kind=DETAILED
        ): text
        for key, text in sentences.items()
    }
