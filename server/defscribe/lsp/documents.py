"""The editor's open documents, kept with our own line table."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import Workspace

from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit, Source


@dataclass(frozen=True)
class Document:
    """One version of an open document. It never changes, so it is safe across an `await`."""

    uri: str
    version: int
    text: str
    encoding: str

    @cached_property
    def module(self) -> Module:
        """The text as Python; `DefscribeError` if it is past the limits."""
        return Module(self.text)

    def offset(self, position: types.Position) -> int:
        """Turn the editor's position into an offset."""
        return self.module.offset(position.line, position.character, self.encoding)

    def range(self, start: int, end: int) -> types.Range:
        """Turn two offsets into the editor's range."""
        ends = (types.Position(*self.module.position(at, self.encoding)) for at in (start, end))
        return types.Range(*ends)

    def text_edit(self, edit: Edit) -> types.TextEdit:
        """Turn an edit into the editor's form."""
        return types.TextEdit(self.range(edit.start, edit.end), edit.text)


class Documents(Workspace):
    """A workspace that applies changes itself; pygls would also break lines at form feeds."""

    def __init__(self, plain: Workspace) -> None:
        folders = list(plain.folders.values())
        encoding = plain.position_encoding or types.PositionEncodingKind.Utf16
        super().__init__(plain.root_uri, workspace_folders=folders, position_encoding=encoding)
        self._encoding = types.PositionEncodingKind(encoding).value
        self._open: dict[str, Document] = {}

    def get(self, uri: str) -> Document | None:
        """Return the current version of a document, if it is open."""
        return self._open.get(uri)

    def other_cells(self, uri: str) -> list[Document]:
        """Return the other cells of the notebook that a document is a cell of."""
        notebook = self.get_notebook_document(cell_uri=uri)
        cells = [self.get(cell.document) for cell in notebook.cells] if notebook else []
        return [cell for cell in cells if cell and cell.uri != uri]

    def folder_of(self, uri: str) -> Path | None:
        """Return the folder whose project a document belongs to; if unsaved, the workspace's."""
        notebook = self.get_notebook_document(cell_uri=uri)
        if path := to_fs_path(urldefrag(notebook.uri if notebook else uri).url):
            return Path(path).parent
        roots = (to_fs_path(folder.uri) for folder in self.folders.values())
        root = next(roots, self.root_path)
        return Path(root) if root else None

    def put_text_document(
        self, text_document: types.TextDocumentItem, notebook_uri: str | None = None
    ) -> None:
        """Take in a document that was opened."""
        uri, version = text_document.uri, text_document.version
        self._open[uri] = Document(uri, version, text_document.text, self._encoding)
        super().put_text_document(types.TextDocumentItem(uri, "python", version, ""), notebook_uri)

    def update_text_document(
        self, text_doc: types.VersionedTextDocumentIdentifier, change: Any
    ) -> None:
        """Apply one change, to a range or to the whole text."""
        if not (old := self.get(text_doc.uri)):
            return
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            source = Source(old.text)
            ends = (change.range.start, change.range.end)
            start, end = (source.offset(at.line, at.character, self._encoding) for at in ends)
            text = source.edited([Edit(start, end, text)])
        self._open[old.uri] = Document(old.uri, text_doc.version, text, self._encoding)

    def remove_text_document(self, doc_uri: str) -> None:
        """Forget a document that was closed."""
        self._open.pop(doc_uri, None)
        super().remove_text_document(doc_uri)
