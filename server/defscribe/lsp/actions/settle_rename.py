"""Where an entry's parameter may have been renamed, let the author say whether it was."""

from defscribe.features.docstring.update import Update, has_sections
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.actions import docstring
from defscribe.lsp.diagnostics import own_diagnostics

_MOST_PAIRS = 6


async def _offers(context: ActionContext) -> list[Offer]:
    if not context.definition or not has_sections(context.definition):
        return []
    pairs = Update(context.document.module, context.definition).undecided[:_MOST_PAIRS]
    diagnostics = own_diagnostics(context.params.context) or None
    offers = []
    for old, new in pairs:
        rename = context.anchor() | {"rename": [old, new]}
        replace = context.anchor() | {"replace": [old, new]}
        offers += [
            Offer(f"Rename the entry `{old}` to `{new}`", rename, diagnostics),
            Offer(f"Replace the entry `{old}` with a new one for `{new}`", replace, diagnostics),
        ]
    return offers


ACTION = Action("quickfix", docstring.ACTION.command, _offers, docstring.ACTION.run, rank=21)
