"""Prepare the docstring that the user may ask for next, while they rest near its definition."""

import asyncio
from contextlib import suppress

from defscribe.errors import DefscribeError
from defscribe.features.docstring.hover import needs_hover
from defscribe.features.docstring.write import content_of, docstring_change
from defscribe.features.verify import verified_text
from defscribe.lsp.context import written_docstring
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.runtime.scheduler import Priority
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

_REST_SECONDS = 0.8
_NEAR_LINES = (0, 1, -1, 2, -2, 3, -3)
# Compiling holds up every other thread, and for a longer file that would be felt.
_LONGEST_CHECKED_AHEAD = 200_000


def cursor_seen(ls: Session, uri: str, line: int) -> None:
    """Note where the cursor is. The protocol tells that only in passing, in other messages."""
    if document := ls.documents.get(uri):
        ls.resting.start(object(), lambda: _after_a_rest(ls, document, line))


async def _after_a_rest(ls: Session, document: Document, line: int) -> None:
    await asyncio.sleep(_REST_SECONDS)
    # The user asked for nothing, so no failure is theirs to hear of, and nothing is downloaded.
    with suppress(DefscribeError):
        settings = await ls.settings(document.uri)
        if not settings.prefetch or ls.documents.get(document.uri) is not document:
            return
        module = document.module
        if not (definition := _undocumented_near(module, line)):
            return
        if not ls.generation.installer.is_ready(settings.model):
            return
        task = ls.prefetching.start(
            (settings, content_of(definition)),
            lambda: written_docstring(ls, document, definition, settings, Priority.AHEAD),
        )
        with_habits, filled = await asyncio.shield(task)
        if len(module.text) <= _LONGEST_CHECKED_AHEAD:
            # The file's layout and the verdict are remembered, so the real edit need not wait.
            verified_text(module, docstring_change(module, definition, filled, with_habits).edits)


def _undocumented_near(module: Module, line: int) -> Definition | None:
    near = (module.definition_for(module.offset(max(line + step, 0), 0)) for step in _NEAR_LINES)
    found = [each for each in dict.fromkeys(near) if each and needs_hover(module, each)]
    # Between two methods the cursor is in their class, but it is likelier to mean one of them.
    return min(found, key=lambda each: each.is_class and each.line != line + 1, default=None)
