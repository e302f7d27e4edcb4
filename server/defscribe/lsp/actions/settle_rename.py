"""Where an entry's parameter may have been renamed, let the author say whether it was."""

from defscribe.features.check.rules.renamed_parameter import RULE
from defscribe.features.docstring.update import Update
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.actions import docstring
from defscribe.lsp.quick_fixes import findings_at

_MOST_PAIRS = 6


async def _offers(context: ActionContext) -> list[Offer]:
    unsure = {
        finding.fault.word: marks
        for finding, marks in await findings_at(context)
        if finding.rule is RULE and finding.fault and not finding.fault.fix
    }
    if not unsure or not context.definition:
        return []
    undecided = Update(context.document.module, context.definition).undecided
    offers = []
    for old, new in [pair for pair in undecided if pair[0] in unsure][:_MOST_PAIRS]:
        rename = context.anchor() | {"rename": [old, new]}
        replace = context.anchor() | {"replace": [old, new]}
        offers += [
            Offer(f"Rename the entry `{old}` to `{new}`", rename, unsure[old]),
            Offer(f"Replace the entry `{old}` with a new one for `{new}`", replace, unsure[old]),
        ]
    return offers


ACTION = Action("quickfix", docstring.ACTION.command, _offers, docstring.ACTION.run, rank=21)
