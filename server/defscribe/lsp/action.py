"""What a module of `lsp/actions/` is made of, and how a command's argument names a place."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.errors import LeftAloneError
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.syntax.definitions import Definition

Command = Callable[[Session, types.ExecuteCommandParams], Awaitable[None]]


@dataclass(frozen=True)
class ActionContext:
    """The place for which an editor lists code actions."""

    ls: Session
    document: Document
    params: types.CodeActionParams

    @cached_property
    def offset(self) -> int:
        """The offset of the cursor."""
        return self.document.offset(self.params.range.start)

    @cached_property
    def definition(self) -> Definition | None:
        """The function or class at the cursor."""
        return self.document.module.definition_for(self.offset)

    def anchor(self) -> dict[str, Any]:
        """Return a command's argument for the definition at the cursor."""
        assert self.definition
        return anchor_of(self.document, self.definition)

    def position(self) -> dict[str, Any]:
        """Return a command's argument for the cursor itself."""
        start = self.params.range.start
        return {
            "uri": self.document.uri,
            "position": {"line": start.line, "character": start.character},
        }


@dataclass(frozen=True)
class Offer:
    """One line of the editor's menu.

    Attributes:
        title: What the line says.
        argument: What its command gets.
        diagnostics: The diagnostics that it fixes.
        is_preferred: Whether the editor may apply it without showing the menu.
    """

    title: str
    argument: dict[str, Any]
    diagnostics: list[types.Diagnostic] | None = None
    is_preferred: bool | None = None


@dataclass(frozen=True)
class Action:
    """A kind of code action. Each module of `lsp/actions/` has one, named `ACTION`.

    Attributes:
        kind: The LSP kind.
        command: The name of its command.
        offers: Lists what it can do at a place. This must be quick, and never run the large model.
        run: Does what an offer promised.
        rank: Its place in the menu; the lowest comes first.
    """

    kind: str
    command: str
    offers: Callable[[ActionContext], Awaitable[list[Offer]]]
    run: Command
    rank: int


def named_definition(ls: Session, arguments: Any) -> tuple[Document, Definition]:
    """Return the definition that a command's argument names, by an anchor or by a position."""
    match arguments:
        case [{"uri": str(uri), "name": str(), "digest": _, "twin": int(), "twins": _} as anchor]:
            document = ls.documents.opened(uri)
            return document, find_anchored(document, anchor)
    document, offset = named_position(ls, arguments)
    if definition := document.module.definition_for(offset):
        return document, definition
    raise LeftAloneError("put the cursor in a function or class first")


def named_position(ls: Session, arguments: Any) -> tuple[Document, int]:
    """Return the document and the offset that a command's argument names."""
    match arguments:
        case [{"uri": str(uri), "position": {"line": int(line), "character": int(column)}}]:
            document = ls.documents.opened(uri)
            return document, document.offset(types.Position(line, column))
    raise JsonRpcInvalidParams('the argument must be {"uri": ..., "position": ...}')
