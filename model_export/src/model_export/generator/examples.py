"""The stream of training examples: every mode, in its share."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path

from defscribe.errors import DefscribeError
from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from model_export.corpus.records import SourceFile, read_files
from model_export.generator import code_modes, docstring_modes
from model_export.generator.example import Example, Workspace

Maker = Callable[[Workspace, str, Definition], Example | None]

# Each mode's maker, and its share of a hundred examples.
MODES: dict[str, tuple[Maker, float]] = {
    "alone": (docstring_modes.alone, 21),
    "neighbour": (docstring_modes.with_neighbour, 26),
    "twin": (docstring_modes.with_twin, 24),
    "misled": (docstring_modes.misled, 5),
    "class": (docstring_modes.of_class, 3),
    "module": (docstring_modes.of_module, 1),
    "half-written": (docstring_modes.half_written, 3),
    "body": (code_modes.body_alone, 8),
    "body-in-file": (code_modes.body_in_file, 3),
    "header": (code_modes.header, 2),
    "translation": (code_modes.translation, 4),
}
_FILES_AROUND = 7
_CHARACTERS_AROUND = 160_000
_MOST_TRIES = 1000


class Examples:
    """The examples of one split of a corpus. Small projects count nearly as large ones."""

    def __init__(self, corpus: Path, split: str, tokenizer: ChatTokenizer) -> None:
        self._tokenizer = tokenizer
        projects: dict[str, list[SourceFile]] = defaultdict(list)
        for file in read_files(corpus, split):
            projects[file.project].append(file)
        self.projects = [sorted(files, key=lambda each: each.path) for files in projects.values()]
        self._weights = [sum(1 + f.text.count('"""') for f in fs) ** 0.6 for fs in self.projects]

    def stream(self, seed: int, mix: Mapping[str, float]) -> Iterator[Example]:
        """Yield examples without end. A mode that the corpus has none of is passed over.

        Raises:
            DefscribeError: If it has none of any.
        """
        chance, shares = random.Random(seed), {mode: n for mode, n in mix.items() if n}
        pools: dict[str, list[Example]] = defaultdict(list)
        seen: set[int] = set()
        with closing(WorkspaceIndex([])) as index:
            while shares and self.projects:
                [mode] = chance.choices(list(shares), list(shares.values()))
                tries = min(_MOST_TRIES, 5 * sum(map(len, self.projects)))
                for attempt in range(2 * tries):
                    if len(pools[mode]) > (shares[mode] if attempt < 3 else 0):
                        break
                    if attempt == tries:
                        seen.clear()  # The corpus is used up, so another pass over it begins.
                    _harvest(self._workspace(chance, index), shares, pools, seen)
                if pool := pools[mode]:
                    yield pool.pop(chance.randrange(len(pool)))
                else:
                    del shares[mode]
        raise DefscribeError("the corpus has too few functions that are fit to learn from")

    def _workspace(self, chance: random.Random, index: WorkspaceIndex) -> Workspace:
        [files] = chance.choices(self.projects, self._weights)
        first, room = chance.randrange(len(files)), _CHARACTERS_AROUND
        modules: dict[str, Module] = {}
        for file in (files[first:] + files[:first])[:_FILES_AROUND]:
            if not modules or len(file.text) <= room:
                modules[file.path] = Module(file.text)
                room -= len(file.text)
        return Workspace(modules, self._tokenizer, chance, index)


def _harvest(
    workspace: Workspace,
    shares: Mapping[str, float],
    pools: dict[str, list[Example]],
    seen: set[int],
) -> None:
    """Add a few examples to each pool that has room. Indexing a workspace for one would be dear."""
    definitions = workspace.definitions()

    def made(mode: str) -> Iterator[Example]:
        for path, definition in definitions:
            key = hash((path, definition.name, definition.start))
            if key not in seen and (example := MODES[mode][0](workspace, path, definition)):
                seen.add(key)
                yield example

    for mode, share in sorted(shares.items(), key=lambda each: each[1]):
        if len(pools[mode]) < 4 * share:
            pools[mode] += islice(made(mode), 1 + int(share) // 7)
