"""Document this file."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from defscribe.features.docstring.plan import Scope
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.bulk import document_files
from defscribe.lsp.session import Session


async def _offers(context: ActionContext) -> list[Offer]:
    if not context.document.module.definitions:
        return []
    return [Offer("Document this file", {"uri": context.document.uri})]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [{"uri": str(uri)}]:
            uris = [ls.documents.opened(uri).uri]
            await document_files(ls, uris, Scope(tests=True), params.work_done_token)
        case _:
            raise JsonRpcInvalidParams('the argument must be {"uri": ...}')


ACTION = Action("source.docstrings", "defscribe.documentFile", _offers, _run, rank=60)
