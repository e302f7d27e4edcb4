"""Finish line."""

import re

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.errors import DefscribeError
from defscribe.lsp.action import Action, ActionContext, Offer, named_position
from defscribe.lsp.applying import send
from defscribe.lsp.session import Session
from defscribe.syntax.text import Edit

_ONLY_CLOSERS = re.compile(r"[)\]}:,\s]*(?:#|\Z)")


async def _offers(context: ActionContext) -> list[Offer]:
    ls, document, offset = context.ls, context.document, context.offset
    # Editors list the actions at every move of the cursor, which is too often for the line model.
    if context.params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        return []
    selection = context.params.range
    ahead = document.text[offset : document.module.line_end(offset)]
    if selection.start != selection.end or not _ONLY_CLOSERS.match(ahead):
        return []
    if not (await ls.settings(document.uri)).lines:
        return []
    typed = document.text[document.module.line_start(offset) : offset]
    place = context.position() | {"typed": typed, "ahead": ahead}
    start = re.split(r"[^\w.]", typed[-40:])[-1]
    return [
        Offer(f"Finish line: {start}{text}", place | {"text": text})
        for text in await ls.lines.alternatives(ls.documents, document, offset)
    ]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, offset = named_position(ls, params.arguments)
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


ACTION = Action("refactor.rewrite.line", "defscribe.finishLine", _offers, _run, rank=70)
