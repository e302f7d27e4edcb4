"""Ask the index what it knows for one function. Without an index, features go on regardless."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from defscribe.docstrings.model import Docstring
from defscribe.features.docstring import slots_for
from defscribe.features.imported import Imports
from defscribe.features.neighbours import body_neighbour, docstring_neighbour, with_project_habits
from defscribe.features.prose import fill
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.neighbour import Neighbour
from defscribe.models.scheduler import Priority
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

if TYPE_CHECKING:
    from defscribe.index.catalogue import Catalogue

T = TypeVar("T")

# Just after the start, a request waits this long at most for the first look at the workspace.
_PATIENCE_SECONDS = 3


async def context_for(
    ls: Session,
    document: Document,
    function: Definition,
    settings: Settings,
    purpose: Literal["docstring", "body"] = "docstring",
) -> tuple[Settings, Neighbour | None]:
    """Return the settings with the project's style, and a neighbour for the prompt."""
    find = docstring_neighbour if purpose == "docstring" else body_neighbour

    def look(index: "Catalogue") -> tuple[Settings, Neighbour | None]:
        return with_project_habits(settings, index), find(index, document.key, function)

    return await _consult(ls, document, look) or (settings, None)


async def written_docstring(
    ls: Session, document: Document, definition: Definition, settings: Settings, priority: Priority
) -> tuple[Settings, Docstring]:
    """Return the settings with the project's habits, and a definition's slots with their prose."""
    settings, neighbour = await context_for(ls, document, definition, settings)
    if slots := slots_for(document.module, definition, settings):
        work = partial(fill, document.module, definition, slots, neighbour=neighbour)
        key = (definition.qualified_name, definition.code, slots)
        slots = await ls.generation.remembered(key, settings, priority, work)
    return settings, slots


async def imported_definition(
    ls: Session, document: Document, targets: list[str]
) -> tuple[Document, Definition] | None:
    """Return the definition that some dotted names lead to, with its document, open or not."""
    documents = ls.documents.by_key()

    def look(index: "Catalogue") -> tuple[Path, Module, Definition] | None:
        unsaved = {key: each.module for key, each in documents.items()}
        return Imports(index.paths_ending, unsaved).find(Path(document.key), targets)

    if not (found := await _consult(ls, document, look)):
        return None
    path, module, definition = found
    return documents.get(str(path)) or Document(
        path.as_uri(), None, module.text, "utf-16"
    ), definition


async def _consult(ls: Session, document: Document, work: Callable[["Catalogue"], T]) -> T | None:
    await ls.configured.wait()
    if ls.index.roots is not None:
        with ls.quietly():
            await ls.index.searchable(_PATIENCE_SECONDS)
            return await ls.index.use(work, ls.documents.by_key(also=document.uri))
    return None
