"""Send edits to the editor, for the very text that they were made for."""

import asyncio
from collections.abc import Callable, Sequence

from lsprotocol import types

from defscribe.errors import DefscribeError
from defscribe.features.verify import verified_text
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.syntax.text import Edit

# Generating is slow and its result outlives changes to the text. Placing it in a version is fast.
Place = Callable[[Document], list[Edit]]

_ATTEMPTS = 3
_PREVIEW = "defscribe"


async def apply(ls: Session, label: str, uri: str, place: Place) -> None:
    """Edit an open document, trying again if the user typed while the edit was under way.

    Raises:
        DefscribeError: If it could not be edited.
    """
    for _ in range(_ATTEMPTS):
        document = ls.documents.opened(uri)
        edits = place(document)
        await asyncio.to_thread(verified_text, document.module, edits)
        if ls.documents.get(uri) is not document:
            continue
        result = await send(ls, label, [(document, edits)])
        if result.applied:
            return
        await asyncio.sleep(0.3)  # An editor may hold back the change that made it refuse.
        if ls.documents.get(uri) is document:
            reason = result.failure_reason or "no reason given"
            raise DefscribeError(f"the editor refused the edit: {reason}")
    raise DefscribeError("the document kept changing, so nothing was written")


async def send(
    ls: Session, label: str, changes: Sequence[tuple[Document, list[Edit]]], preview: bool = False
) -> types.ApplyWorkspaceEditResult:
    """Send one versioned edit; with `preview`, for the user to confirm if the editor can ask."""
    preview = (
        preview and ls.client.can("workspace.workspace_edit.change_annotation_support") is not None
    )
    documents = []
    for document, edits in changes:
        plain = [document.text_edit(edit) for edit in edits]
        marked = [types.AnnotatedTextEdit(_PREVIEW, each.range, each.new_text) for each in plain]
        identifier = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        documents.append(types.TextDocumentEdit(identifier, marked if preview else plain))
    notes = {_PREVIEW: types.ChangeAnnotation(label, needs_confirmation=True)} if preview else None
    edit = types.WorkspaceEdit(document_changes=documents, change_annotations=notes)
    return await ls.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, label))
