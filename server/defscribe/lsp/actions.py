"""List the code actions at a place. This never runs the large model."""

import re
from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from defscribe.features.body import why_no_body
from defscribe.features.docstring import why_no_docstring
from defscribe.features.function import wish_at
from defscribe.features.update import staleness
from defscribe.lsp import commands
from defscribe.lsp.anchors import anchor_of
from defscribe.lsp.bulk import DOCUMENT_FILE
from defscribe.lsp.diagnostics import SOURCE
from defscribe.lsp.documents import Document
from defscribe.lsp.prefetch import cursor_seen
from defscribe.lsp.session import Session

DOCSTRING = "refactor.rewrite.docstring"
BODY = "refactor.rewrite.body"
TESTED_BODY = "refactor.rewrite.body.tested"
FUNCTION = "refactor.rewrite.function"
LINE = "refactor.rewrite.line"
FILE = "source.docstrings"
QUICK_FIX = "quickfix"
KINDS = [DOCSTRING, BODY, TESTED_BODY, FUNCTION, LINE, FILE, QUICK_FIX]

_ONLY_CLOSERS = re.compile(r"[)\]}:,\s]*(?:#|\Z)")


async def code_actions(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Return the actions of the kinds that were asked for. Each carries a command, not an edit."""
    only = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or [] if kind)
    cursor_seen(ls, params.text_document.uri, params.range.start.line)
    with ls.quietly():
        if document := ls.documents.get(params.text_document.uri):
            actions = [] if only == (f"{LINE}.",) else list(_offers(document, params))
            # Editors list the actions at every move of the cursor; these few are worth a wait.
            is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
            if is_asked and f"{LINE}.".startswith(only or ""):
                actions += await _ways_to_finish(ls, document, params.range)
            return [each for each in actions if f"{each.kind}.".startswith(only or "")]
    return []


async def _ways_to_finish(
    ls: Session, document: Document, selection: types.Range
) -> list[types.CodeAction]:
    offset = document.offset(selection.start)
    ahead = document.text[offset : document.module.line_end(offset)]
    if selection.start != selection.end or not _ONLY_CLOSERS.match(ahead):
        return []
    if not (await ls.settings(document.uri)).lines:
        return []
    typed = document.text[document.module.line_start(offset) : offset]
    place = _place(document, selection.start) | {"typed": typed, "ahead": ahead}
    start = re.split(r"[^\w.]", typed[-40:])[-1]
    return [
        _action(f"Finish line: {start}{text}", LINE, commands.FINISH_LINE, place | {"text": text})
        for text in await ls.lines.ways(ls.documents, document, offset)
    ]


def _offers(document: Document, params: types.CodeActionParams) -> Iterator[types.CodeAction]:
    module, position = document.module, params.range.start
    offset = document.offset(position)
    if definition := module.definition_for(offset):
        anchor = anchor_of(document, definition)
        if not why_no_docstring(module, definition):
            title = "Update docstring" if definition.is_documented else "Write docstring"
            yield _action(title, DOCSTRING, commands.WRITE_DOCSTRING, anchor)
            ours = [each for each in params.context.diagnostics if each.source == SOURCE]
            if (ours or params.context.only) and staleness(module, definition):
                fix = _action("Fix stale docstring", QUICK_FIX, commands.WRITE_DOCSTRING, anchor)
                fix.diagnostics, fix.is_preferred = ours, True
                yield fix
        if not why_no_body(definition):
            yield _action("Write body", BODY, commands.WRITE_BODY, anchor)
            if definition.docstring and ">>>" in definition.docstring.value:
                title = "Write body and run the examples"
                yield _action(title, TESTED_BODY, commands.WRITE_TESTED_BODY, anchor)
    if wish_at(module, offset):
        place = _place(document, position)
        yield _action("Write function from comment", FUNCTION, commands.WRITE_FUNCTION, place)
    if module.definitions:
        yield _action("Document this file", FILE, DOCUMENT_FILE, {"uri": document.uri})


def _place(document: Document, position: types.Position) -> dict[str, Any]:
    return {
        "uri": document.uri,
        "position": {"line": position.line, "character": position.character},
    }


def _action(title: str, kind: str, command: str, argument: dict[str, Any]) -> types.CodeAction:
    return types.CodeAction(
        title, kind=kind, command=types.Command(title, command, arguments=[argument])
    )
