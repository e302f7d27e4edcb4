"""Ask the index what it knows for one function. Without an index, features go on regardless."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from defscribe.docstrings.outline import Docstring
from defscribe.features.docstring.context import (
    ProjectView,
    Summaries,
    with_project_habits,
)
from defscribe.features.docstring.fill import fill
from defscribe.features.docstring.update import Revision
from defscribe.features.docstring.write import UPDATE, content_of, slots_for
from defscribe.index.resolver import ImportResolver
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.runtime.scheduler import Priority
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

if TYPE_CHECKING:
    from defscribe.index.workspace_index import WorkspaceIndex

T = TypeVar("T")

# Just after the start, a request waits this long at most for the first look at the workspace.
_PATIENCE_SECONDS = 3


async def with_habits(ls: Session, settings: Settings) -> Settings:
    """Return settings that fall back on the ways of the project's other docstrings."""
    if await _has_index(ls):
        with ls.quietly():
            return with_project_habits(settings, await ls.index.habits())
    return settings


async def view_of(ls: Session, document: Document, definition: Definition) -> ProjectView:
    """Return what the project shows of a definition; without an index, what its file does."""
    look = partial(ProjectView, path=document.key, module=document.module, definition=definition)
    return await consult(ls, document, look) or look(None)


async def written_docstring(
    ls: Session,
    document: Document,
    definition: Definition,
    settings: Settings,
    priority: Priority,
    revision: Revision = UPDATE,
    written: Summaries | None = None,
) -> tuple[Settings, Docstring]:
    """Return the settings with the project's habits, and a definition's slots with their prose."""
    settings = await with_habits(ls, settings)
    slots = slots_for(document.module, definition, settings, revision)
    content = content_of(definition), slots
    if (known := ls.generation.recall(content, settings) if slots else ()) is not None:
        return settings, known
    context = (await view_of(ls, document, definition)).context(written)
    work = partial(fill, document.module, definition, slots, context=context)
    return settings, await ls.generation.remember(content, settings, priority, work)


async def imported_definition(
    ls: Session, document: Document, targets: list[str]
) -> tuple[Document, Definition] | None:
    """Return the definition that some dotted names lead to, with its document, open or not."""
    documents = ls.documents.by_key()

    def look(index: "WorkspaceIndex") -> tuple[Path, Module, Definition] | None:
        unsaved = {key: each.module for key, each in documents.items()}
        return ImportResolver(index.paths_ending, unsaved).find(Path(document.key), targets)

    if not (found := await consult(ls, document, look)):
        return None
    path, module, definition = found
    return documents.get(str(path)) or Document(
        path.as_uri(), None, module.text, "utf-16"
    ), definition


async def consult(
    ls: Session, document: Document, work: Callable[["WorkspaceIndex"], T]
) -> T | None:
    """Return the result of some work on the index, or None if there is no index to use."""
    if await _has_index(ls):
        with ls.quietly():
            return await ls.index.use(work, ls.documents.by_key(also=document.uri))
    return None


async def _has_index(ls: Session) -> bool:
    await ls.configured.wait()
    if ls.index.roots is not None:
        await ls.index.searchable(_PATIENCE_SECONDS)
    return ls.index.roots is not None
