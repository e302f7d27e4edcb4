"""The quick fix for what needs prose: a docstring or an entry that is missing."""

from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.actions import docstring
from defscribe.lsp.quick_fixes import findings_at


async def _offers(context: ActionContext) -> list[Offer]:
    found = [(each, marks) for each, marks in await findings_at(context) if each.rule.needs_prose]
    if not found:
        return []
    title = "Fix stale docstring" if found[0][0].fault else "Write the missing docstring"
    diagnostics = {mark.message: mark for _, marks in found for mark in marks}
    return [Offer(title, context.anchor(), list(diagnostics.values()), is_preferred=True)]


ACTION = Action("quickfix", docstring.ACTION.command, _offers, docstring.ACTION.run, rank=20)
