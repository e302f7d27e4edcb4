"""Build the corpus."""

import copy
import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path

from tqdm import tqdm

from defscribe.docstrings.parse import style_of
from defscribe.errors import DefscribeError
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from model_export.corpus.duplicates import SeenCode
from model_export.corpus.projects import Project, projects_in
from model_export.corpus.records import FILES, FUNCTIONS, MANIFEST, Record, SourceFile

_GENERATED = re.compile(
    r"auto-?generated|automatically generated|generated (?:by|from|code|file)"
    r"|do not (?:edit|modify)|openapi|swagger",
    re.IGNORECASE,
)
_LONGEST_FUNCTION = 6000
_LONGEST_FILE = 150_000
_TRIVIAL_BODY = 120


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
    forbidden = SeenCode()
    for project in tqdm(held_out, "evaluation projects", disable=None):
        for _, module in _modules(project):
            for function, body in _bodies(module).items():
                forbidden.add(function.name, body)
    seen = copy.deepcopy(forbidden)

    folder.mkdir(parents=True, exist_ok=True)
    manifest = []
    with (
        gzip.open(folder / FUNCTIONS, "wt", encoding="utf-8", compresslevel=3) as functions,
        gzip.open(folder / FILES, "wt", encoding="utf-8", compresslevel=3) as files,
    ):
        for project in tqdm(sorted(usable, key=lambda each: each.name), "projects", disable=None):
            records = 0
            for item in _contents(project, seen, forbidden, most_per_project):
                if isinstance(item, Record):
                    print(json.dumps(vars(item)), file=functions)
                    records += 1
                else:
                    print(json.dumps(vars(item)), file=files)
            if records:
                keys = ("name", "version", "licence", "split")
                manifest.append({k: getattr(project, k) for k in keys} | {"functions": records})
    (folder / MANIFEST).write_text("[\n" + ",\n".join(map(json.dumps, manifest)) + "\n]\n")
    print(
        f"{sum(each['functions'] for each in manifest):,} functions from {len(manifest)} projects; "
        f"left out {len(held_out)} projects that are kept for evaluation and "
        f"{len(projects) - len(held_out) - len(usable)} without a permissive licence"
    )


def _contents(
    project: Project, seen: SeenCode, forbidden: SeenCode, most: int
) -> Iterator[Record | SourceFile]:
    """Yield a project's new functions, each file before its own, until it has given enough."""
    room = {"documented": most, "undocumented": most // 3}
    for path, module in _modules(project):
        if not room["documented"]:
            return
        bodies = _bodies(module)
        new = [each for each, body in bodies.items() if seen.add(each.name, body)]
        has_room = any(room[_kind_of(each)] for each in new)
        if has_room and len(module.text) <= _LONGEST_FILE and _is_original(bodies, new, forbidden):
            yield SourceFile(project.name, project.split, path, module.text)
        for function in new:
            is_wanted = room[_kind_of(function)] and len(bodies[function]) <= _LONGEST_FUNCTION
            if is_wanted and function.node is not None and not function.is_stub:
                room[_kind_of(function)] -= 1
                yield record_of(function, project.name, project.split, path)


def _kind_of(function: Definition) -> str:
    return "documented" if function.is_documented else "undocumented"


def _is_original(bodies: dict[Definition, str], new: list[Definition], forbidden: SeenCode) -> bool:
    """Tell whether at least half of a file's functions are new, and none is held out."""
    if 2 * len(new) < len(bodies):
        return False
    return not any(
        len(body) > _TRIVIAL_BODY and forbidden.has(function.name, body)
        for function, body in bodies.items()
        if function not in new
    )


def record_of(function: Definition, project: str = "", split: str = "", path: str = "") -> Record:
    """Return a function's signature, docstring and body, apart."""
    docstring = function.docstring.value if function.docstring else ""
    owner = function.owner
    return Record(
        project,
        split,
        path,
        owner.excerpt(owner.header.start, owner.colon) if owner else "",
        function.excerpt(function.start, function.colon),
        docstring,
        _body(function),
        style_of(docstring),
    )


def _modules(project: Project) -> Iterator[tuple[str, Module]]:
    """Yield the files that people wrote and that have definitions, shuffled."""
    paths = list(project.files)
    random.Random(0).shuffle(paths)
    for path in paths:
        with suppress(OSError, SyntaxError, UnicodeError, DefscribeError):
            module = Module(decode_source(project.files[path]()))
            if not _GENERATED.search(module.text[:1500]) and module.definitions:
                yield path, module


def _bodies(module: Module) -> dict[Definition, str]:
    return {
        each: _body(each) for each in module.functions if each.body and each.parent is each.owner
    }


def _body(function: Definition) -> str:
    above = function.docstring.end if function.docstring else function.header.end
    return function.excerpt(function.source.line_end(above), function.end).strip("\n")
