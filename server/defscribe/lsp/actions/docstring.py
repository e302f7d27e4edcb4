"""Write docstring, or update the one that is there."""

from lsprotocol import types

from defscribe.errors import LeftAloneError
from defscribe.features.docstring.write import docstring_edits, why_no_docstring
from defscribe.lsp.action import Action, ActionContext, Offer, named_definition
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import apply
from defscribe.lsp.context import written_docstring
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.runtime.scheduler import Priority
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


ACTION = Action("refactor.rewrite.docstring", "defscribe.writeDocstring", _offers, _run, rank=10)
