"""The editor's open documents, kept with our own line table."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import Workspace

from defscribe.errors import DefscribeError
from defscribe.lsp.history import History
from defscribe.python_file import PythonFile
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit, Source


@dataclass(frozen=True)
class Document:
    """One version of a document, or a closed file. It never changes, so it outlasts an `await`."""

    uri: str
    version: int | None
    text: str
    encoding: str

    @cached_property
    def module(self) -> Module:
        """The text as Python; `DefscribeError` if it is past the limits."""
        return Module(self.text)

    @cached_property
    def key(self) -> str:
        """Its name in the index: its file's real path, or its URI if it has no file."""
        return _key_of(self.uri)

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
        self._histories: dict[str, History] = {}

    def get(self, uri: str) -> Document | None:
        """Return the current version of a document, if it is open."""
        return self._open.get(uri)

    def all(self) -> list[Document]:
        """Return every open document."""
        return list(self._open.values())

    def opened(self, uri: str) -> Document:
        """Return the current version of a document.

        Raises:
            DefscribeError: If it is not open.
        """
        if document := self.get(uri):
            return document
        raise DefscribeError("the document is not open, so nothing was written")

    def current(self, uri: str) -> Document:
        """Return a document as it is in the editor, or else on the disk.

        Raises:
            DefscribeError: If the editor might not read the file as we do.
        """
        if (path := to_fs_path(uri)) is None or self.get(uri):
            return self.opened(uri)
        # One file has many URIs, as with `c:` and `c%3A`. Its unsaved text counts under any.
        key = _key_of(uri)
        if document := next((each for each in self._open.values() if each.key == key), None):
            return document
        try:
            file = PythonFile(Path(path))
        except OSError as error:
            raise DefscribeError(error.strerror) from error
        if not file.encoding.startswith("utf-8") and not file.module.text.isascii():
            raise DefscribeError(f"it is in {file.encoding}; open it first")
        return Document(uri, None, file.module.text, self._encoding)

    def history(self, uri: str) -> Iterable[Module]:
        """Return earlier versions of an open document, the newest first."""
        return self._histories[uri].versions() if uri in self._histories else ()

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
        return next(iter(self._given_roots()), None)

    def roots(self) -> list[Path]:
        """Return the workspace's folders, with links resolved."""
        return [root.resolve() for root in self._given_roots() if root.is_dir()]

    def by_key(self, also: str | None = None) -> dict[str, Document]:
        """Return the open documents that belong to the workspace, and the one with some URI."""
        inside = tuple(f"{root}{os.sep}" for root in self.roots())
        return {
            each.key: each
            for each in self._open.values()
            if each.uri in (also, each.key) or each.key.startswith(inside or "")
        }

    def uri_of(self, key: str) -> str:
        """Return the URI by which the editor knows a file of the index."""
        if document := next((each for each in self._open.values() if each.key == key), None):
            return document.uri
        for root in self._given_roots():
            if Path(key).is_relative_to(real := root.resolve()):
                return (root / Path(key).relative_to(real)).as_uri()
        return Path(key).as_uri() if Path(key).is_absolute() else key

    def location(self, key: str, line: int, column: int, name: str) -> types.Location:
        """Return the place of a definition's name, before which its line has only ASCII."""
        end = column + Source(name).position(len(name), self._encoding)[1]
        span = types.Range(types.Position(line, column), types.Position(line, end))
        return types.Location(self.uri_of(key), span)

    def _given_roots(self) -> list[Path]:
        paths = [to_fs_path(folder.uri) for folder in self.folders.values()] or [self.root_path]
        return [Path(path) for path in paths if path]

    def put_text_document(
        self, text_document: types.TextDocumentItem, notebook_uri: str | None = None
    ) -> None:
        """Take in a document that was opened."""
        uri, version = text_document.uri, text_document.version
        self._open[uri] = Document(uri, version, text_document.text, self._encoding)
        self._histories[uri] = History(text_document.text)
        super().put_text_document(types.TextDocumentItem(uri, "python", version, ""), notebook_uri)

    def update_text_document(
        self, text_doc: types.VersionedTextDocumentIdentifier, change: Any
    ) -> None:
        """Apply one change, to a range or to the whole text."""
        if not (old := self.get(text_doc.uri)):
            return
        text, line = change.text, None
        if isinstance(change, types.TextDocumentContentChangePartial):
            source = Source(old.text)
            ends = (change.range.start, change.range.end)
            start, end = (source.offset(at.line, at.character, self._encoding) for at in ends)
            text, line = source.edited([Edit(start, end, text)]), change.range.start.line
        self._histories[old.uri].record(old.text, line)
        self._open[old.uri] = Document(old.uri, text_doc.version, text, self._encoding)

    def set_version(self, text_doc: types.VersionedTextDocumentIdentifier) -> None:
        """Take the version of a change that left the text as it was."""
        if old := self.get(text_doc.uri):
            self._open[old.uri] = Document(old.uri, text_doc.version, old.text, self._encoding)

    def remove_text_document(self, doc_uri: str) -> None:
        """Forget a document that was closed."""
        self._open.pop(doc_uri, None)
        self._histories.pop(doc_uri, None)
        super().remove_text_document(doc_uri)


def _key_of(uri: str) -> str:
    path = to_fs_path(uri)
    return str(Path(path).resolve()) if path else uri
