"""Write a docstring's structure with no model, as a snippet where the editor takes one."""

import itertools
import re

from lsprotocol import types

from defscribe.errors import DefscribeError, LeftAloneError
from defscribe.features.docstring.skeleton import PLACEHOLDER, with_placeholders
from defscribe.features.docstring.write import docstring_change, slots_for, why_no_docstring
from defscribe.features.verify import verified_text
from defscribe.lsp.action import Action, ActionContext, Offer, named_definition
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import apply
from defscribe.lsp.context import with_habits
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.syntax.text import Edit

_TITLE = "Write docstring skeleton"


async def _offers(context: ActionContext) -> list[Offer]:
    definition = context.definition
    if not definition or definition.is_documented or not definition.node:
        return []
    return [Offer(_TITLE, context.anchor())]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, definition = named_definition(ls, params.arguments)
    if definition.is_documented:
        raise LeftAloneError(f"`{definition.name}` has a docstring")
    if reason := why_no_docstring(document.module, definition):
        raise LeftAloneError(reason)
    anchor = anchor_of(document, definition)
    settings = await with_habits(ls, await ls.settings(document.uri))

    def place(now: Document) -> list[Edit]:
        found = find_anchored(now, anchor)
        filled = with_placeholders(slots_for(now.module, found, settings))
        return docstring_change(now.module, found, filled, settings).edits

    if ls.client.can("workspace.workspace_edit.snippet_edit_support"):
        document = ls.documents.opened(document.uri)
        await _send_snippet(ls, document, place(document)[0])
    else:
        await apply(ls, _TITLE, document.uri, place)


async def _send_snippet(ls: Session, document: Document, edit: Edit) -> None:
    verified_text(document.module, [edit])
    # An editor indents a snippet's lines as deep as where it starts, so it starts at the margin.
    start, stops = document.module.line_start(edit.start), itertools.count(1)
    new = re.sub(
        rf"\b{PLACEHOLDER}(?=\.)", lambda word: f"${{{next(stops)}:{word[0]}}}", _plain(edit.text)
    )
    snippet = types.StringValue(_plain(document.text[start : edit.start]) + new)
    change = types.TextDocumentEdit(
        types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version),
        [types.SnippetTextEdit(document.range(start, edit.end), snippet)],
    )
    request = types.ApplyWorkspaceEditParams(types.WorkspaceEdit(document_changes=[change]), _TITLE)
    if not (await ls.workspace_apply_edit_async(request)).applied:
        raise DefscribeError("the editor refused the edit, so nothing was written")


def _plain(text: str) -> str:
    """Return text in which nothing is a snippet's markup."""
    return re.sub(r"[$}\\]", r"\\\g<0>", text)


ACTION = Action("refactor.rewrite.skeleton", "defscribe.writeSkeleton", _offers, _run, rank=50)
