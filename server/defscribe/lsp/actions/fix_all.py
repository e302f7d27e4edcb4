"""Make every safe fix in a file, as `--check --fix` does. Editors can run this on save."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.errors import LeftAloneError
from defscribe.features.check.findings import safe_fixes
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.applying import apply
from defscribe.lsp.diagnostics import findings_for
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.syntax.text import Edit


async def _offers(context: ActionContext) -> list[Offer]:
    # Checking a whole file is too slow for every move of the cursor.
    if not context.params.context.only:
        return []
    findings, _ = await findings_for(context.ls, context.document)
    if not any(each.is_fixable for each in findings):
        return []
    return [Offer("Fix all docstrings that need no prose", {"uri": context.document.uri})]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [{"uri": str(uri)}]:
            document = ls.documents.opened(uri)
        case _:
            raise JsonRpcInvalidParams('the argument must be {"uri": ...}')
    findings, surroundings = await findings_for(ls, document)

    def place(now: Document) -> list[Edit]:
        if now is not document:
            raise LeftAloneError("the document changed meanwhile, so nothing was fixed")
        edits, _ = safe_fixes(now.module, findings, surroundings)
        if not edits:
            raise LeftAloneError("there is nothing to fix without new prose")
        return edits

    await apply(ls, "Fix docstrings", uri, place)


ACTION = Action("source.fixAll.defscribe", "defscribe.fixAll", _offers, _run, rank=61)
