"""List the code actions at a place. This never runs the model."""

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
from defscribe.lsp.session import Session

DOCSTRING = "refactor.rewrite.docstring"
BODY = "refactor.rewrite.body"
TESTED_BODY = "refactor.rewrite.body.tested"
FUNCTION = "refactor.rewrite.function"
FILE = "source.docstrings"
QUICK_FIX = "quickfix"
KINDS = [DOCSTRING, BODY, TESTED_BODY, FUNCTION, FILE, QUICK_FIX]


def code_actions(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Return the actions of the kinds that were asked for. Each carries a command, not an edit."""
    only = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or [] if kind)
    with ls.quietly():
        if document := ls.documents.get(params.text_document.uri):
            return [
                each for each in _offers(document, params) if f"{each.kind}.".startswith(only or "")
            ]
    return []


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
        place = {
            "uri": document.uri,
            "position": {"line": position.line, "character": position.character},
        }
        yield _action("Write function from comment", FUNCTION, commands.WRITE_FUNCTION, place)
    if module.definitions:
        yield _action("Document this file", FILE, DOCUMENT_FILE, {"uri": document.uri})


def _action(title: str, kind: str, command: str, argument: dict[str, Any]) -> types.CodeAction:
    return types.CodeAction(
        title, kind=kind, command=types.Command(title, command, arguments=[argument])
    )
