"""The quick fix that switches a rule off for one definition."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.features.check.comments import ignoring
from defscribe.features.check.registry import RULES
from defscribe.lsp.action import Action, ActionContext, Offer, named_definition
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import apply
from defscribe.lsp.documents import Document
from defscribe.lsp.quick_fixes import findings_at
from defscribe.lsp.session import Session
from defscribe.syntax.text import Edit


async def _offers(context: ActionContext) -> list[Offer]:
    marked = {each.rule.name: marks for each, marks in await findings_at(context) if marks}
    return [
        Offer(f"Ignore {rule} for this definition", context.anchor() | {"rule": rule}, marks)
        for rule, marks in marked.items()
    ]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, definition = named_definition(ls, params.arguments)
    match params.arguments:
        case [{"rule": str(rule)}] if rule in RULES:
            anchor = anchor_of(document, definition)
        case _:
            raise JsonRpcInvalidParams("the argument must be that of a listed code action")

    def place(now: Document) -> list[Edit]:
        return [ignoring(now.module, find_anchored(now, anchor), rule)]

    await apply(ls, "Ignore rule", document.uri, place)


ACTION = Action("quickfix", "defscribe.ignoreRule", _offers, _run, rank=22)
