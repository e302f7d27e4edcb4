"""Ask the index what it knows for one function. Without an index, features go on regardless."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from defscribe.errors import DefscribeError
from defscribe.features.imported import find_imported
from defscribe.features.neighbours import body_neighbour, docstring_neighbour, with_project_style
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.neighbour import Neighbour
from defscribe.python_file import PythonFile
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
        return with_project_style(settings, index), find(index, document.key, function)

    return await _consult(ls, document, look) or (settings, None)


async def imported_definition(
    ls: Session, document: Document, targets: list[str]
) -> tuple[Document, Definition] | None:
    """Return the definition that some dotted names lead to, with its document, open or not."""
    documents = ls.documents.by_key()

    def read(path: Path) -> Module | None:
        try:
            return (
                documents[str(path)].module if str(path) in documents else PythonFile(path).module
            )
        except (DefscribeError, OSError):
            return None

    found = await _consult(
        ls, document, lambda index: find_imported(index, read, Path(document.key), targets)
    )
    if not found:
        return None
    path, module, definition = found
    return documents.get(str(path)) or Document(path.as_uri(), 0, module.text, "utf-16"), definition


async def _consult(ls: Session, document: Document, work: Callable[["Catalogue"], T]) -> T | None:
    await ls.configured.wait()
    if ls.index.roots is not None:
        with ls.quietly():
            await ls.index.searchable(_PATIENCE_SECONDS)
            return await ls.index.use(work, ls.documents.by_key(also=document.uri))
    return None
