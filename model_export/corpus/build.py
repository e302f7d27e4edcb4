"""Build the corpus."""

import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from importlib.util import decode_source
from pathlib import Path

from tqdm import tqdm

from defscribe.docstrings.parse import style_of
from defscribe.errors import DefscribeError
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from model_export.corpus.duplicates import SeenCode
from model_export.corpus.projects import Project, projects_in
from model_export.corpus.records import FUNCTIONS, MANIFEST, Record

_GENERATED = re.compile(
    r"auto-?generated|automatically generated|generated (?:by|from|code|file)"
    r"|do not (?:edit|modify)|openapi|swagger",
    re.IGNORECASE,
)
_LONGEST_FUNCTION = 6000


def build_corpus(sources: Iterable[Path], folder: Path, most_per_project: int) -> None:
    """Write the corpus of some sources into a folder, and say what was left out.

    Args:
        sources: Wheels, folders of wheels or of installed packages, or folders of your own code.
        folder: Where the corpus goes.
        most_per_project: How many documented functions a project gives at most, so that no large
            one sets the tone. It gives up to a third as many without a docstring.
    """
    projects = {each.name: each for source in sources for each in projects_in(source)}
    held_out = [each for each in projects.values() if each.split == "evaluation"]
    usable = [each for each in projects.values() if each not in held_out and each.may_train_on]
    # Knowing the evaluation projects' code keeps out their copies too, under whatever name.
    seen = SeenCode()
    for project in tqdm(held_out, "evaluation projects", disable=None):
        for _, function in _functions(project):
            seen.is_new(function.name, _body(function))

    folder.mkdir(parents=True, exist_ok=True)
    manifest = []
    with gzip.open(folder / FUNCTIONS, "wt", encoding="utf-8", compresslevel=3) as output:
        for project in tqdm(sorted(usable, key=lambda each: each.name), "projects", disable=None):
            records = list(_records(project, seen, most_per_project))
            output.writelines(json.dumps(asdict(record)) + "\n" for record in records)
            if records:
                keys = ("name", "version", "licence", "split")
                manifest.append(
                    {k: getattr(project, k) for k in keys} | {"functions": len(records)}
                )
    (folder / MANIFEST).write_text("[\n" + ",\n".join(map(json.dumps, manifest)) + "\n]\n")
    print(
        f"{sum(each['functions'] for each in manifest):,} functions from {len(manifest)} projects; "
        f"left out {len(held_out)} projects that are kept for evaluation and "
        f"{len(projects) - len(held_out) - len(usable)} without a permissive licence"
    )


def _records(project: Project, seen: SeenCode, most: int) -> Iterator[Record]:
    room = {True: most, False: most // 3}
    for path, function in _functions(project):
        if not room[True]:
            return
        if not room[function.is_documented] or function.node is None or function.is_stub:
            continue
        body = _body(function)
        if len(body) > _LONGEST_FUNCTION or not seen.is_new(function.name, body):
            continue
        room[function.is_documented] -= 1
        docstring = function.docstring.value if function.docstring else ""
        owner = function.owner
        yield Record(
            project.name,
            project.split,
            path,
            owner.excerpt(owner.header.start, owner.colon) if owner else "",
            function.excerpt(function.start, function.colon),
            docstring,
            body,
            style_of(docstring),
        )


def _functions(project: Project) -> Iterator[tuple[str, Definition]]:
    """Yield the functions and methods of the files that people wrote, the files shuffled."""
    paths = list(project.files)
    random.Random(0).shuffle(paths)
    for path in paths:
        try:
            module = Module(decode_source(project.files[path]()))
            functions = [] if _GENERATED.search(module.text[:1500]) else module.functions
        except (OSError, SyntaxError, UnicodeError, DefscribeError):
            continue
        yield from ((path, each) for each in functions if each.body and each.parent is each.owner)


def _body(function: Definition) -> str:
    above = function.docstring.end if function.docstring else function.header.end
    return function.excerpt(function.source.line_end(above), function.end).strip("\n")
