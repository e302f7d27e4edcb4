"""Write docstring, or update the one that is there."""

import asyncio
from typing import Any

from lsprotocol import types

from defscribe.errors import LeftAloneError
from defscribe.features.docstring.renames import renames_in_history
from defscribe.features.docstring.update import Revision, Update
from defscribe.features.docstring.write import docstring_change, why_no_docstring
from defscribe.lsp.action import Action, ActionContext, Offer, named_definition
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import apply
from defscribe.lsp.context import written_docstring
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.runtime.scheduler import Priority
from defscribe.syntax.definitions import Definition
from defscribe.syntax.text import Edit


async def _offers(context: ActionContext) -> list[Offer]:
    definition = context.definition
    if not definition or why_no_docstring(context.document.module, definition):
        return []
    title = "Update docstring" if definition.is_documented else "Write docstring"
    return [Offer(title, context.anchor())]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, definition = named_definition(ls, params.arguments)
    if reason := why_no_docstring(document.module, definition):
        doubts = Update(document.module, definition).doubts()
        raise LeftAloneError("; ".join(doubts) or reason)
    anchor = anchor_of(document, definition)
    async with ls.client.progress(f"Write docstring for {definition.name}", params.work_done_token):
        revision = await _revision(ls, document, definition, params.arguments)
        settings = await ls.settings(document.uri)
        settings, filled = await written_docstring(
            ls, document, definition, settings, Priority.ASKED, revision
        )
    notes: list[str] = []

    def place(now: Document) -> list[Edit]:
        change = docstring_change(
            now.module, find_anchored(now, anchor), filled, settings, revision
        )
        notes[:] = change.notes
        if not change.edits:
            raise LeftAloneError("; ".join(notes))
        return change.edits

    await apply(ls, "Write docstring", document.uri, place)
    if notes:
        ls.client.tell("; ".join(notes), types.MessageType.Info)


async def _revision(
    ls: Session, document: Document, definition: Definition, arguments: Any
) -> Revision:
    """Return what the author chose about a rename, or else what the document's history shows."""
    match arguments:
        case [{"rename": [str(old), str(new)]}]:
            return Revision(renames=((old, new),))
        case [{"replace": [str(old), str(new)]}]:
            return Revision(replacements=((old, new),))
    if not definition.is_documented:
        return Revision()
    update, earlier = Update(document.module, definition), ls.documents.history(document.uri)
    return Revision(renames=await asyncio.to_thread(renames_in_history, update, earlier))


ACTION = Action("refactor.rewrite.docstring", "defscribe.writeDocstring", _offers, _run, rank=10)
