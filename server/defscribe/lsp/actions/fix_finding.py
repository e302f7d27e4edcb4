"""The quick fixes that need no model."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.errors import LeftAloneError
from defscribe.features.check.findings import faults_of
from defscribe.features.verify import verify_docstring
from defscribe.lsp.action import Action, ActionContext, Offer, named_definition
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import apply
from defscribe.lsp.diagnostics import findings_for
from defscribe.lsp.documents import Document
from defscribe.lsp.quick_fixes import findings_at
from defscribe.lsp.session import Session
from defscribe.syntax.text import Edit


async def _offers(context: ActionContext) -> list[Offer]:
    return [
        Offer(each.fix.title, context.anchor() | {"finding": each.message}, marks, each.fix.is_safe)
        for each, marks in await findings_at(context)
        if each.fix
    ]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, definition = named_definition(ls, params.arguments)
    match params.arguments:
        case [{"finding": str(message)}]:
            anchor = anchor_of(document, definition)
        case _:
            raise JsonRpcInvalidParams("the argument must be that of a listed code action")
    _, surroundings = await findings_for(ls, document, definition)
    removed = ""

    def place(now: Document) -> list[Edit]:
        nonlocal removed
        found = find_anchored(now, anchor)
        for each in faults_of(now.module, found, surroundings):
            if each.message == message and each.fix and each.edit:
                verify_docstring(now.module, found, each.edit)
                removed = each.fix.removed
                return [each.edit]
        raise LeftAloneError("there is no such fault any more, so nothing was written")

    await apply(ls, "Fix docstring", document.uri, place)
    if removed:
        told = f'this is removed from the docstring of `{definition.name}`: "{removed}"'
        ls.client.tell(told, types.MessageType.Info)


ACTION = Action("quickfix", "defscribe.fixFinding", _offers, _run, rank=19)
