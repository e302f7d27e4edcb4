"""Write body."""

from lsprotocol import types

from defscribe.errors import DefscribeError, LeftAloneError
from defscribe.features.body.add_imports import import_edits
from defscribe.features.body.candidates import check_candidate
from defscribe.features.body.context import body_neighbour
from defscribe.features.body.examples.choose import ChosenBody, write_tested_body
from defscribe.features.body.write import body_edits, why_no_body, write_body
from defscribe.lsp.action import Action, ActionContext, Offer, named_definition
from defscribe.lsp.anchors import anchor_of, find_anchored
from defscribe.lsp.applying import apply
from defscribe.lsp.context import consult
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.decoding import Decoder
from defscribe.models.runtime.scheduler import Priority
from defscribe.syntax.scopes import all_bindings
from defscribe.syntax.text import Edit


async def _offers(context: ActionContext) -> list[Offer]:
    if not context.definition or why_no_body(context.definition, context.document.uri):
        return []
    return [Offer("Write body", context.anchor())]


async def run_body(ls: Session, params: types.ExecuteCommandParams, tested: bool = False) -> None:
    """Write the body of the stub that a command names; if `tested`, by running its examples."""
    document, function = named_definition(ls, params.arguments)
    if reason := why_no_body(function, document.uri):
        raise LeftAloneError(reason)
    anchor = anchor_of(document, function)
    cell_bindings: dict[str, str] = {}
    for cell in ls.documents.other_cells(document.uri):
        cell_bindings |= all_bindings(cell.module)

    def write(model: Decoder) -> ChosenBody:
        if tested:
            return write_tested_body(document.module, function, model, neighbour, cell_bindings)
        body = write_body(document.module, function, model, neighbour, cell_bindings)
        return ChosenBody(body, message="", needs_attention=False)

    async with ls.client.progress(f"Write body for {function.name}", params.work_done_token):
        settings = await ls.settings(document.uri)
        if tested and not settings.trusted:
            raise DefscribeError("examples are not run in a workspace that is not trusted")
        neighbour = await consult(
            ls, document, lambda index: body_neighbour(index, document.key, function)
        )
        chosen = await ls.generation.run(settings, Priority.ASKED, write)

    def place(now: Document) -> list[Edit]:
        # The imports, or a name that the body uses, may have changed meanwhile.
        found = find_anchored(now, anchor)
        checked = check_candidate(now.module, found, chosen.body.code, cell_bindings)
        return import_edits(now.module, checked.imports) + body_edits(now.module, found, checked)

    await apply(ls, "Write body", document.uri, place)
    if chosen.needs_attention:
        ls.client.tell(chosen.message, types.MessageType.Warning)
    elif chosen.message:
        ls.client.tell(chosen.message, types.MessageType.Info)


ACTION = Action("refactor.rewrite.body", "defscribe.writeBody", _offers, run_body, rank=30)
