"""Code actions, and the commands that carry them out."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.errors import DefscribeError
from defscribe.features.body import body_edits, why_no_body, write_body
from defscribe.features.candidates import check_candidate
from defscribe.features.docstring import docstring_edits, why_no_docstring
from defscribe.features.imports import import_edits
from defscribe.features.verify import verified_text
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.context import context_for
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.scheduler import Priority
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import all_bindings
from defscribe.syntax.text import Edit

# Generating is slow and its result outlives changes to the text; placing it is fast.
Place = Callable[[Module, Definition], list[Edit]]

_APPLY_ATTEMPTS = 3


async def _docstring(
    ls: Session, document: Document, function: Definition, settings: Settings
) -> Place:
    settings, neighbour = await context_for(ls, document, function, settings)
    written = await ls.generation.docstring(
        document.module, function, settings, Priority.ASKED, neighbour
    )
    return lambda module, found: docstring_edits(module, found, written, settings)


async def _body(ls: Session, document: Document, function: Definition, settings: Settings) -> Place:
    _, neighbour = await context_for(ls, document, function, settings, "body")
    cells = ls.documents.other_cells(document.uri)
    elsewhere = {key: value for cell in cells for key, value in all_bindings(cell.module).items()}
    body = await ls.generation.run(
        settings,
        Priority.ASKED,
        lambda model: write_body(document.module, function, model, neighbour, elsewhere),
    )

    def place(module: Module, found: Definition) -> list[Edit]:
        # The imports, or a name that the body uses, may have changed meanwhile.
        checked = check_candidate(module, found, body.code, elsewhere)
        return import_edits(module, checked.imports) + body_edits(module, found, checked)

    return place


@dataclass(frozen=True)
class Action:
    """Something that can be written into a function.

    Attributes:
        title: What the menu shows.
        kind: The code action's kind.
        command: The name of the command that does it.
        why_not: Says, cheaply, why it does not apply to a function.
        generate: Runs the model.
    """

    title: str
    kind: str
    command: str
    why_not: Callable[[Definition], str | None]
    generate: Callable[[Session, Document, Definition, Settings], Awaitable[Place]]

    async def run(self, ls: Session, params: types.ExecuteCommandParams) -> bool:
        """Carry out the command, and tell whether its edit was applied."""
        try:
            document, function = _target(ls, params.arguments)
            if reason := self.why_not(function):
                ls.client.tell(reason, types.MessageType.Info)
                return False
            anchor = anchor_of(document, function)
            title = f"{self.title} for {function.name}"
            async with ls.client.progress(title, params.work_done_token):
                settings = await ls.settings(document.uri)
                place = await self.generate(ls, document, function, settings)
            await _apply(ls, self.title, anchor, place)
        except DefscribeError as error:
            ls.client.tell(str(error))
            return False
        return True


WRITE_DOCSTRING = Action(
    "Write docstring",
    "refactor.rewrite.docstring",
    "defscribe.writeDocstring",
    why_no_docstring,
    _docstring,
)
ACTIONS = (
    WRITE_DOCSTRING,
    Action("Write body", "refactor.rewrite.body", "defscribe.writeBody", why_no_body, _body),
)


def code_actions(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    """List what can be written into the function at the cursor. This never runs the model."""
    with ls.quietly():
        document = ls.documents.get(params.text_document.uri)
        function = document and document.module.function_at(document.offset(params.range.start))
        if document and function:
            only = [f"{kind}." for kind in map(_kind, params.context.only or []) if kind]
            return [
                types.CodeAction(
                    action.title,
                    kind=action.kind,
                    command=types.Command(
                        action.title, action.command, arguments=[anchor_of(document, function)]
                    ),
                )
                for action in ACTIONS
                if not only or f"{action.kind}.".startswith(tuple(only))
                if not action.why_not(function)
            ]
    return []


def _kind(kind: types.CodeActionKind | str) -> str:
    return kind.value if isinstance(kind, types.CodeActionKind) else kind


def _target(ls: Session, arguments: Any) -> tuple[Document, Definition]:
    """Return the function that a command's argument names, by an anchor or by a position."""
    match arguments:
        case [{"uri": str(uri), "name": str(), "digest": str(), "twin": int()} as anchor]:
            document = _open_document(ls, uri)
            return document, find_anchored(document, anchor)
        case [{"uri": str(uri), "position": {"line": int(line), "character": int(column)}}]:
            document = _open_document(ls, uri)
            offset = document.offset(types.Position(line, column))
            if function := document.module.function_at(offset):
                return document, function
            raise DefscribeError("put the cursor in a function or method first")
    raise JsonRpcInvalidParams('the argument must be {"uri": ..., "position": ...}')


def _open_document(ls: Session, uri: str) -> Document:
    if document := ls.documents.get(uri):
        return document
    raise DefscribeError("the document is not open, so nothing was written")


async def _apply(ls: Session, label: str, anchor: dict[str, Any], place: Place) -> None:
    """Send the edit for the current version, and again if the user typed while it was under way."""
    for _ in range(_APPLY_ATTEMPTS):
        document = _open_document(ls, anchor["uri"])
        edits = place(document.module, find_anchored(document, anchor))
        await asyncio.to_thread(verified_text, document.module, edits)
        if ls.documents.get(document.uri) is not document:
            continue
        identifier = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        change = types.TextDocumentEdit(identifier, [document.text_edit(edit) for edit in edits])
        params = types.ApplyWorkspaceEditParams(
            types.WorkspaceEdit(document_changes=[change]), label
        )
        result = await ls.workspace_apply_edit_async(params)
        if result.applied:
            return
        await asyncio.sleep(0.3)  # An editor may hold back the change that made it refuse.
        if ls.documents.get(document.uri) is document:
            raise DefscribeError(
                f"the editor refused the edit: {result.failure_reason or 'no reason given'}"
            )
    raise DefscribeError("the document kept changing, so nothing was written")
