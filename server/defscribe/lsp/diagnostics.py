"""A quiet mark on each definition whose docstring disagrees with its signature."""

import asyncio
from typing import Any

from lsprotocol import types

from defscribe.features.check.parameters import staleness
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session

SOURCE = "defscribe"

_PAUSE_SECONDS = 0.4


async def check_document(ls: Session, uri: str) -> None:
    """Publish a document's diagnostics once the user has stopped typing and the model is idle."""
    document, found = ls.documents.get(uri), []
    if document:
        await asyncio.sleep(_PAUSE_SECONDS)
        while ls.client.is_working and ls.documents.get(uri) is document:
            await asyncio.sleep(_PAUSE_SECONDS)
        with ls.quietly():
            if ls.documents.get(uri) is document and (await ls.settings(uri)).diagnostics:
                found = await asyncio.to_thread(_diagnostics, document)
    if ls.documents.get(uri) is document and (found or uri in ls.marked):
        (ls.marked.add if found else ls.marked.discard)(uri)
        version = document.version if document else None
        ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))


async def document_changed(ls: Session, params: Any) -> None:
    """Follow a document that was opened, changed or closed."""
    await check_document(ls, params.text_document.uri)


async def check_all(ls: Session, params: object = None) -> None:
    """Follow a change that may bear on any open document: to a notebook, or to the settings."""
    uris = ls.marked | {each.uri for each in ls.documents.all()}
    await asyncio.gather(*(check_document(ls, uri) for uri in uris))


def own_diagnostics(context: types.CodeActionContext) -> list[types.Diagnostic]:
    """Return those of the diagnostics at a cursor that we published."""
    return [each for each in context.diagnostics if each.source == SOURCE]


def _diagnostics(document: Document) -> list[types.Diagnostic]:
    return [
        types.Diagnostic(
            document.range(each.name_start, each.name_start + len(each.name)),
            f"The docstring {'; it '.join(complaints)}.",
            severity=types.DiagnosticSeverity.Hint,
            code="stale-docstring",
            source=SOURCE,
        )
        for each in document.module.definitions
        if (complaints := staleness(document.module, each))
    ]
