"""A training example, and the piece of a project that examples are made from."""

import random
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.models.tokenizer import END_OF_TURN, ChatTokenizer
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module


class Row(NamedTuple):
    """The tokens of a cue, those that the model is to write after it, and how much they count."""

    cue: list[str]
    target: list[str]
    weight: float = 1


@dataclass(frozen=True)
class Example:
    """A prompt, and the rows that follow it side by side.

    An example `is_anchored` if the base model is good at its kind already, and should stay so.
    """

    prompt: list[str]
    rows: list[Row]
    is_anchored: bool = False

    @property
    def length(self) -> int:
        """The tokens that the model reads for it."""
        return len(self.prompt) + sum(len(row.cue) + len(row.target) - 1 for row in self.rows)


@dataclass
class Workspace:
    """A few files of one project, as a user would have them open.

    Attributes:
        modules: The files, by path.
        tokenizer: The model's tokenizer.
        chance: The source of every random choice.
        authors_kinds: The kinds of cue under which the authors' sentences are taught.
    """

    modules: dict[str, Module]
    tokenizer: ChatTokenizer
    chance: random.Random
    authors_kinds: tuple[str, ...]
    _index: WorkspaceIndex

    @cached_property
    def index(self) -> WorkspaceIndex:
        """The index of these files."""
        self._index.overlay({path: module.text for path, module in self.modules.items()})
        return self._index

    def definitions(self) -> list[tuple[str, Definition]]:
        """Return the classes, functions and methods with their paths, shuffled."""
        found = [
            (path, each)
            for path, module in self.modules.items()
            for each in module.definitions
            if each.body and each.parent is each.owner
        ]
        self.chance.shuffle(found)
        return found

    def ending(self, text: str) -> list[str]:
        """Return the tokens of a target that the model ends by itself."""
        return [*self.tokenizer.split(text), END_OF_TURN]

    def text_of(self, tokens: list[str]) -> str:
        """Return the text of some tokens."""
        return self.tokenizer.join(self.tokenizer.ids(tokens))
