"""Find the modules of `lsp/actions/`, and list what they offer at a place."""

import importlib
import pkgutil

from lsprotocol import types

from defscribe.lsp import actions
from defscribe.lsp.action import Action, ActionContext, Offer
from defscribe.lsp.prefetch import cursor_seen
from defscribe.lsp.session import Session


def _all_actions() -> list[Action]:
    modules = pkgutil.iter_modules(actions.__path__, f"{actions.__name__}.")
    found = [importlib.import_module(module.name).ACTION for module in modules]
    return sorted(found, key=lambda action: action.rank)


ACTIONS = _all_actions()


async def code_actions(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Return the actions of the kinds that were asked for. Each carries a command, not an edit."""
    cursor_seen(ls, params.text_document.uri, params.range.start.line)
    listed = []
    with ls.quietly():
        if document := ls.documents.get(params.text_document.uri):
            context = ActionContext(ls, document, params)
            for action in ACTIONS:
                if _is_asked_for(action.kind, params.context):
                    listed += [_listed(action, offer) for offer in await action.offers(context)]
    return listed


def _is_asked_for(kind: str, context: types.CodeActionContext) -> bool:
    # Kinds form a hierarchy: asking for "refactor" asks for "refactor.rewrite" too.
    prefixes = tuple(f"{getattr(each, 'value', each)}." for each in context.only or [] if each)
    return not prefixes or f"{kind}.".startswith(prefixes)


def _listed(action: Action, offer: Offer) -> types.CodeAction:
    return types.CodeAction(
        offer.title,
        kind=action.kind,
        command=types.Command(offer.title, action.command, arguments=[offer.argument]),
        diagnostics=offer.diagnostics,
        is_preferred=offer.is_preferred,
    )
