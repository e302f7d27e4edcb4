"""The commands that document a whole file or workspace, as one edit for the user to preview."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from defscribe.docstrings.outline import Docstring
from defscribe.errors import DefscribeError, LeftAloneError, UnusableOutputError
from defscribe.features.check.options import options_for
from defscribe.features.docstring.callees import callees_first, callees_of
from defscribe.features.docstring.module import describe_module, module_docstring_edit
from defscribe.features.docstring.plan import Scope, is_test_path, needs_module_docstring, plan_for
from defscribe.features.docstring.write import docstring_change
from defscribe.features.verify import verified_text
from defscribe.index.resolver import SourceTree
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import send
from defscribe.lsp.context import written_docstring
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.runtime.scheduler import Priority
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.text import Edit
from defscribe.workspace import python_files


@dataclass
class _File:
    document: Document
    settings: Settings
    due: list[Definition]
    lacks_own: bool
    written: list[tuple[Definition, Docstring]] = field(default_factory=list)
    summary: str | None = None


async def document_workspace(ls: Session, params: types.ExecuteCommandParams) -> None:
    """Write every docstring that the workspace's files lack."""
    paths = await asyncio.to_thread(list, _workspace_files(ls.documents.roots()))
    uris = [ls.documents.uri_of(str(path)) for path in paths]
    await document_files(ls, uris, Scope(), params.work_done_token)


def _workspace_files(roots: list[Path]) -> Iterator[Path]:
    """Yield the files that `defscribe doc` would write in some folders."""
    for root in roots:
        options = options_for(root)
        for path in python_files(root):
            if not options.excludes(path, below=root) and not is_test_path(path, root):
                yield path


async def document_files(
    ls: Session, uris: list[str], scope: Scope, token: types.ProgressToken | None
) -> None:
    """Write every docstring that some files lack, and send them as one edit."""
    async with ls.client.progress("Documenting", token, measured=True) as report:
        files = await _plan(ls, uris, scope)
        done, total = 0, sum(len(each.due) + each.lacks_own for each in files)
        start = time.monotonic()
        async for _ in _generate(ls, files):
            done += 1
            left = round((time.monotonic() - start) / done * (total - done))
            report(f"{done} of {total}, {left // 60}:{left % 60:02} left", done / total)
    changes = [change for each in files if (change := await _placed(ls, each))]
    if not changes:
        raise LeftAloneError("nothing was written" if done else "nothing lacks a docstring")
    count = sum(len(edits) for _, edits in changes)
    if count < done:
        ls.client.tell(
            f"{done - count} of {done} docstrings were left out: "
            "their code changed, or they would have too many entries"
        )
    if not (await send(ls, "Write docstrings", changes, preview=True)).applied:
        raise LeftAloneError("the docstrings were not applied")


async def _plan(ls: Session, uris: list[str], scope: Scope) -> list[_File]:
    tree, files = _source_tree(ls), []
    for uri in uris:
        try:
            document, settings = (
                await asyncio.to_thread(ls.documents.current, uri),
                await ls.settings(uri),
            )
            follow = partial(tree.find, Path(document.key))
            plan = await asyncio.to_thread(plan_for, document.module, scope, settings, follow)
        except DefscribeError as error:
            ls.client.tell_once(f"{to_fs_path(uri) or uri}: {error}")
            continue
        lacks_own = plan.lacks_module_docstring and document.key != uri
        due = [each for each in plan.undocumented if each.node]
        files.append(_File(document, settings, due, lacks_own))
    return files


async def _generate(ls: Session, files: list[_File]) -> AsyncIterator[None]:
    summaries: dict[tuple[str, str], str] = {}
    for file, definition in await asyncio.to_thread(_in_order, files, _source_tree(ls)):
        with suppress(UnusableOutputError):
            file.settings, filled = await written_docstring(
                ls, file.document, definition, file.settings, Priority.BULK, written=summaries
            )
            file.written.append((definition, filled))
            summaries[file.document.key, definition.qualified_name] = filled[0].text
        yield
    for file in files:
        if file.lacks_own:
            work = partial(describe_module, file.document.module, Path(file.document.key))
            file.summary = await ls.generation.run(file.settings, Priority.BULK, work)
            yield


def _in_order(files: list[_File], tree: SourceTree) -> list[tuple[_File, Definition]]:
    """Put callees first, so that the model can read their summaries for the callers."""
    by_key: dict[tuple[str, str], list[tuple[_File, Definition]]] = {}
    for file in files:
        for definition in file.due:
            key = file.document.key, definition.qualified_name
            by_key.setdefault(key, []).append((file, definition))

    def callees(key: tuple[str, str]) -> list[tuple[str, str]]:
        file, definition = by_key[key][0]
        return [
            each.key for each in callees_of(key[0], file.document.module, definition, tree.find)
        ]

    return [each for key in callees_first(by_key, callees) for each in by_key[key]]


def _source_tree(ls: Session) -> SourceTree:
    open_ones = {key: each.module for key, each in ls.documents.by_key().items()}
    return SourceTree(ls.documents.roots(), open_ones)


async def _placed(ls: Session, file: _File) -> tuple[Document, list[Edit]] | None:
    """Return the edits for a file as it is now, without those whose definitions have changed."""
    edits = []
    with suppress(DefscribeError):
        now = ls.documents.current(file.document.uri)
        if file.summary and needs_module_docstring(now.module):
            edits.append(module_docstring_edit(now.module, file.summary, file.settings))
        for definition, filled in file.written:
            with suppress(DefscribeError):
                found = find_anchored(now, anchor_of(file.document, definition))
                edits += docstring_change(now.module, found, filled, file.settings).edits
            await asyncio.sleep(0)
        await asyncio.to_thread(verified_text, now.module, edits)
        return (now, edits) if edits else None
    return None
