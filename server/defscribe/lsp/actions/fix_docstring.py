"""The quick fix for a stale docstring."""

from defscribe.features.docstring.update import staleness
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.actions import docstring
from defscribe.lsp.diagnostics import SOURCE


async def _offers(context: ActionContext) -> list[Offer]:
    definition, asked = context.definition, context.params.context
    ours = [each for each in asked.diagnostics if each.source == SOURCE]
    if not definition or not (ours or asked.only):
        return []
    if not staleness(context.document.module, definition):
        return []
    return [Offer("Fix stale docstring", context.anchor(), ours, is_preferred=True)]


ACTION = Action("quickfix", docstring.ACTION.command, _offers, docstring.ACTION.run, rank=20)
