"""The commands that write into one place: a docstring, a body, a function, a line's rest."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.errors import DefscribeError, LeftAloneError
from defscribe.features.body import body_edits, why_no_body, write_body
from defscribe.features.candidates import Candidate, check_candidate
from defscribe.features.docstring import docstring_edits, why_no_docstring
from defscribe.features.function import function_edits, wish_at, write_function
from defscribe.features.imports import import_edits
from defscribe.features.neighbours import body_neighbour
from defscribe.features.tested_body import write_tested_body
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import apply, send
from defscribe.lsp.context import neighbour_for, written_docstring
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.decoding import Decoder
from defscribe.models.scheduler import Priority
from defscribe.syntax.definitions import Definition
from defscribe.syntax.scopes import all_bindings
from defscribe.syntax.text import Edit

Command = Callable[[Session, types.ExecuteCommandParams], Awaitable[None]]

WRITE_DOCSTRING = "defscribe.writeDocstring"
WRITE_BODY = "defscribe.writeBody"
WRITE_TESTED_BODY = "defscribe.writeTestedBody"
WRITE_FUNCTION = "defscribe.writeFunction"
FINISH_LINE = "defscribe.finishLine"


async def _docstring(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, definition = _definition(ls, params.arguments)
    if reason := why_no_docstring(document.module, definition):
        raise LeftAloneError(reason)
    anchor = anchor_of(document, definition)
    async with ls.client.progress(f"Write docstring for {definition.name}", params.work_done_token):
        settings = await ls.settings(document.uri)
        settings, filled = await written_docstring(
            ls, document, definition, settings, Priority.ASKED
        )

    def place(now: Document) -> list[Edit]:
        return docstring_edits(now.module, find_anchored(now, anchor), filled, settings)

    await apply(ls, "Write docstring", document.uri, place)


async def _body(ls: Session, params: types.ExecuteCommandParams, tested: bool) -> None:
    document, function = _definition(ls, params.arguments)
    if reason := why_no_body(function):
        raise LeftAloneError(reason)
    anchor, cells = anchor_of(document, function), ls.documents.other_cells(document.uri)
    elsewhere = {key: value for cell in cells for key, value in all_bindings(cell.module).items()}

    def write(model: Decoder) -> tuple[Candidate, str]:
        if tested:
            return write_tested_body(document.module, function, model, neighbour, elsewhere)
        return write_body(document.module, function, model, neighbour, elsewhere), ""

    async with ls.client.progress(f"Write body for {function.name}", params.work_done_token):
        settings = await ls.settings(document.uri)
        if tested and not settings.trusted:
            raise DefscribeError("examples are not run in a workspace that is not trusted")
        neighbour = await neighbour_for(ls, document, function, body_neighbour)
        body, verdict = await ls.generation.run(settings, Priority.ASKED, write)

    def place(now: Document) -> list[Edit]:
        # The imports, or a name that the body uses, may have changed meanwhile.
        found = find_anchored(now, anchor)
        checked = check_candidate(now.module, found, body.code, elsewhere)
        return import_edits(now.module, checked.imports) + body_edits(now.module, found, checked)

    await apply(ls, "Write body", document.uri, place)
    if verdict:
        ls.client.tell(verdict, types.MessageType.Info)


async def _function(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, offset = _position(ls, params.arguments)
    if not (wish := wish_at(document.module, offset)):
        raise LeftAloneError("put the cursor on a comment that says what the function should do")
    async with ls.client.progress("Write function", params.work_done_token):
        settings = await ls.settings(document.uri)
        work = partial(write_function, document.module, wish, settings)
        written = await ls.generation.run(settings, Priority.ASKED, work)

    def place(now: Document) -> list[Edit]:
        last_line = document.text[document.module.line_start(wish.end) : wish.end]
        places = (at.start() for at in re.finditer(re.escape(last_line), now.text))
        wishes = [
            each for at in places if (each := wish_at(now.module, at)) and each.text == wish.text
        ]
        if not wishes:
            raise DefscribeError("the comment changed meanwhile, so nothing was written")
        nearest = min(wishes, key=lambda each: abs(each.end - wish.end))
        return function_edits(now.module, nearest, written, settings)

    await apply(ls, "Write function", document.uri, place)


async def _line(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, offset = _position(ls, params.arguments)
    match params.arguments:
        case [{"typed": str(typed), "ahead": str(ahead), "text": str(text)}]:
            module = document.module
        case _:
            raise JsonRpcInvalidParams("the argument must be that of a listed code action")
    around = (
        module.text[module.line_start(offset) : offset],
        module.text[offset : module.line_end(offset)],
    )
    if around != (typed, ahead):
        raise DefscribeError("the line changed meanwhile, so nothing was written")
    result = await send(ls, "Finish line", [(document, [Edit(offset, offset, text)])])
    if not result.applied:
        raise DefscribeError("the editor refused the edit, so nothing was written")


COMMANDS: dict[str, Command] = {
    WRITE_DOCSTRING: _docstring,
    WRITE_BODY: partial(_body, tested=False),
    WRITE_TESTED_BODY: partial(_body, tested=True),
    WRITE_FUNCTION: _function,
    FINISH_LINE: _line,
}


def _definition(ls: Session, arguments: Any) -> tuple[Document, Definition]:
    """Return the definition that a command's argument names, by an anchor or by a position."""
    match arguments:
        case [{"uri": str(uri), "name": str(), "digest": _, "twin": int(), "twins": _} as anchor]:
            document = ls.documents.opened(uri)
            return document, find_anchored(document, anchor)
    document, offset = _position(ls, arguments)
    if definition := document.module.definition_for(offset):
        return document, definition
    raise LeftAloneError("put the cursor in a function or class first")


def _position(ls: Session, arguments: Any) -> tuple[Document, int]:
    match arguments:
        case [{"uri": str(uri), "position": {"line": int(line), "character": int(column)}}]:
            document = ls.documents.opened(uri)
            return document, document.offset(types.Position(line, column))
    raise JsonRpcInvalidParams('the argument must be {"uri": ..., "position": ...}')
