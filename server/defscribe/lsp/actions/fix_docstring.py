"""The quick fix for a stale docstring."""

from defscribe.features.check.parameters import staleness
from defscribe.features.docstring.update import Update
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.actions import docstring
from defscribe.lsp.diagnostics import own_diagnostics


async def _offers(context: ActionContext) -> list[Offer]:
    module, definition = context.document.module, context.definition
    ours = own_diagnostics(context.params.context)
    if not definition or not (ours or context.params.context.only):
        return []
    # A possible rename has fixes of its own, between which the author must choose.
    if not staleness(module, definition) or Update(module, definition).undecided:
        return []
    return [Offer("Fix stale docstring", context.anchor(), ours, is_preferred=True)]


ACTION = Action("quickfix", docstring.ACTION.command, _offers, docstring.ACTION.run, rank=20)
