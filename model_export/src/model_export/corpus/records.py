"""A corpus on disk: one JSON line for each function and each file, and a manifest."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

FUNCTIONS = "functions.jsonl.gz"
FILES = "files.jsonl.gz"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Record:
    """One function, at the margin and indented in steps of four spaces.

    Attributes:
        project: Its project's name.
        split: "train" or "valid".
        path: Its file, within the project.
        owner: The header of its class, if it is a method.
        signature: Its decorators and header.
        docstring: The text of its docstring; empty if it has none.
        body: The lines below the docstring.
        style: The style of the docstring's sections, if it has any.
    """

    project: str
    split: str
    path: str
    owner: str
    signature: str
    docstring: str
    body: str
    style: str | None

    def source(self, docstring: bool = True, body: bool = True) -> str:
        """Return the function as a file would have it, inside its class."""
        literal = [f"    {self.docstring!r}"] if docstring and self.docstring else []
        code = "\n".join([self.signature, *literal, self.body if body else "    pass"])
        if self.owner:
            code = self.owner + "".join(f"\n    {line}" for line in code.split("\n"))
        return code + "\n"

    def parsed(self) -> tuple[Module, Definition]:
        """Return the function without its docstring, as the server sees code."""
        module = Module(self.source(docstring=False))
        return module, module.functions[0]


@dataclass(frozen=True)
class SourceFile:
    """A whole file, most of whose functions are in no file before it."""

    project: str
    split: str
    path: str
    text: str


def read_files(folder: Path, split: str) -> Iterator[SourceFile]:
    """Yield the files of one split, project by project."""
    with gzip.open(folder / FILES, "rt", encoding="utf-8") as lines:
        for line in lines:
            if (file := SourceFile(**json.loads(line))).split == split:
                yield file


def read_corpus(folder: Path, split: str) -> Iterator[Record]:
    """Yield the functions of one split, file by file."""
    with gzip.open(folder / FUNCTIONS, "rt", encoding="utf-8") as lines:
        for line in lines:
            if (record := Record(**json.loads(line))).split == split:
                yield record
