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
from model_export.generator.detailed import DetailedSentences
from model_export.generator.example import Example, Workspace
from model_export.generator.stages import SHIPPED_SENTENCES, Stage

Maker = Callable[[Workspace, str, Definition], Example | None]

MAKERS: dict[str, Maker] = {
    "alone": docstring_modes.alone,
    "neighbour": docstring_modes.with_neighbour,
    "misled": docstring_modes.misled,
    "update": docstring_modes.update,
    "class": docstring_modes.of_class,
    "module": docstring_modes.of_module,
    "half-written": docstring_modes.half_written,
    "body": code_modes.body_alone,
    "body-in-file": code_modes.body_in_file,
    "header": code_modes.header,
    "translation": code_modes.translation,
}
_FILES_AROUND = 7
_CHARACTERS_AROUND = 160_000
_MOST_TRIES = 1000


class Examples:
    """The examples of one split of a corpus. Small projects count nearly as large ones."""

    def __init__(
        self,
        corpus: Path,
        split: str,
        tokenizer: ChatTokenizer,
        sentences: Path = SHIPPED_SENTENCES,
    ) -> None:
        self._tokenizer = tokenizer
        self._detailed = DetailedSentences(sentences)
        self._makers = MAKERS | {"detailed": self._detailed.example}
        projects: dict[str, list[SourceFile]] = defaultdict(list)
        for file in read_files(corpus, split):
            projects[file.project].append(file)
        self.projects = [sorted(files, key=lambda each: each.path) for files in projects.values()]
        self._weights = [sum(1 + f.text.count('"""') for f in fs) ** 0.6 for fs in self.projects]

    def stream(self, seed: int, stage: Stage) -> Iterator[Example]:
        """Yield examples without end. A mode that the corpus has none of is passed over.

        Raises:
            DefscribeError: If it has none of any.
        """
        chance = random.Random(seed)
        shares = {mode: share for mode, share in stage.mix.items() if share}
        pools = _Pools(self._makers, shares)
        ready = (
            self._detailed.ready_examples(self._tokenizer, chance) if "detailed" in shares else []
        )
        tries = min(_MOST_TRIES, 5 * sum(map(len, self.projects)))
        with closing(WorkspaceIndex([])) as index:
            while shares and self.projects:
                [mode] = chance.choices(list(shares), list(shares.values()))
                pool = pools.examples[mode]
                if mode == "detailed" and not pool:
                    pool += ready
                for attempt in range(2 * tries):
                    # A few more workspaces are read for variety, but not many.
                    if len(pool) > (shares[mode] if attempt < 3 else 0):
                        break
                    if attempt == tries:
                        pools.seen.clear()  # The corpus is used up, so another pass begins.
                    pools.harvest(self._workspace(chance, stage, index))
                if pool:
                    yield pool.pop(chance.randrange(len(pool)))
                else:
                    del shares[mode]
        raise DefscribeError("the corpus has too few functions that are fit to learn from")

    def _workspace(self, chance: random.Random, stage: Stage, index: WorkspaceIndex) -> Workspace:
        [files] = chance.choices(self.projects, self._weights)
        first, room = chance.randrange(len(files)), _CHARACTERS_AROUND
        modules: dict[str, Module] = {}
        for file in (files[first:] + files[:first])[:_FILES_AROUND]:
            if not modules or len(file.text) <= room:
                modules[file.path] = Module(file.text)
                room -= len(file.text)
        return Workspace(modules, self._tokenizer, chance, stage.authors_kinds, index)


class _Pools:
    """The examples that wait to be used, by mode, and the definitions that have given one."""

    def __init__(self, makers: Mapping[str, Maker], shares: Mapping[str, float]) -> None:
        self.examples: dict[str, list[Example]] = defaultdict(list)
        self.seen: set[int] = set()
        self._makers, self._shares = makers, shares

    def harvest(self, workspace: Workspace) -> None:
        """Add a few examples to each pool that has room, since indexing for one would be dear."""
        definitions = workspace.definitions()
        for mode, share in sorted(self._shares.items(), key=lambda each: each[1]):
            if len(self.examples[mode]) < 4 * share:
                made = self._made(mode, workspace, definitions)
                self.examples[mode] += islice(made, 1 + int(share) // 7)

    def _made(
        self, mode: str, workspace: Workspace, definitions: list[tuple[str, Definition]]
    ) -> Iterator[Example]:
        for path, definition in definitions:
            key = hash((path, definition.name, definition.start))
            if key not in self.seen and (
                example := self._makers[mode](workspace, path, definition)
            ):
                self.seen.add(key)
                yield example
