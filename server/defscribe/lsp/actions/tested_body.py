"""Write body and run the examples."""

from functools import partial

from defscribe.features.body.write import why_no_body
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.actions.body import run_body


async def _offers(context: ActionContext) -> list[Offer]:
    function = context.definition
    if not function or why_no_body(function, context.document.uri):
        return []
    if not function.docstring or ">>>" not in function.docstring.value:
        return []
    return [Offer("Write body and run the examples", context.anchor())]


ACTION = Action(
    "refactor.rewrite.body.tested",
    "defscribe.writeTestedBody",
    _offers,
    partial(run_body, tested=True),
    rank=40,
)
