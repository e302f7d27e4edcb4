"""Put the handlers together and serve on standard input and output."""

import asyncio
import gc
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types

from defscribe.errors import DefscribeError, LeftAloneError
from defscribe.lsp.action import Command
from defscribe.lsp.bulk import document_workspace
from defscribe.lsp.code_actions import ACTIONS, code_actions
from defscribe.lsp.completion import completion, inline_completion
from defscribe.lsp.diagnostics import check_all, document_changed
from defscribe.lsp.hover import hover
from defscribe.lsp.prefetch import cursor_seen
from defscribe.lsp.search import files_changed, follow_workspace, saved, search
from defscribe.lsp.session import Session, own_section
from defscribe.lsp.stdio import private_stdin, private_stdout
from defscribe.models.runtime.scheduler import Priority


def create_server() -> Session:
    """Return a server with every handler registered."""
    server = Session()
    kinds = list(dict.fromkeys(action.kind for action in ACTIONS))
    for method, options, handler in (
        (types.INITIALIZE, None, _initialize),
        (types.SHUTDOWN, None, _shut_down),
        (types.INITIALIZED, None, follow_workspace),
        (types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, None, follow_workspace),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, None, files_changed),
        (types.TEXT_DOCUMENT_DID_OPEN, None, _opened),
        (types.TEXT_DOCUMENT_DID_CHANGE, None, _changed),
        (types.TEXT_DOCUMENT_DID_CLOSE, None, document_changed),
        (types.NOTEBOOK_DOCUMENT_DID_OPEN, None, check_all),
        (types.NOTEBOOK_DOCUMENT_DID_CHANGE, None, check_all),
        (types.NOTEBOOK_DOCUMENT_DID_CLOSE, None, check_all),
        (types.TEXT_DOCUMENT_DID_SAVE, None, saved),
        ("defscribe/search", None, search),
        (types.WORKSPACE_DID_CHANGE_CONFIGURATION, None, _configuration_changed),
        (types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(kinds), code_actions),
        (types.TEXT_DOCUMENT_HOVER, None, hover),
        (types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions(), inline_completion),
        (types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(['"', "'"]), completion),
    ):
        server.feature(method, options)(handler)
    commands = {action.command: action.run for action in ACTIONS}
    commands["defscribe.documentWorkspace"] = document_workspace
    for name, command in commands.items():
        server.command(name)(_reporting(command))
    server.command("defscribe.setup")(_set_up)
    return server


def serve(flags: dict[str, Any]) -> int:
    """Serve one editor until it leaves, and return the exit status."""
    stdin, stdout = private_stdin(), private_stdout()
    # At any lower level, and in its reports of failed requests, pygls logs the user's code.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = create_server()
    server.editor_settings = flags
    gc.freeze()  # Or each full collection would go through the protocol's classes, in mid-request.
    try:
        server.start_io(stdin, stdout)
    finally:
        server.generation.close()
        server.lines.close()
        server.index.close()
    return server.protocol.exit_status


def _initialize(ls: Session, params: types.InitializeParams) -> None:
    ls.documents = ls.protocol.use_own_documents()
    ls.editor_settings |= own_section(params.initialization_options)


async def _opened(ls: Session, params: types.DidOpenTextDocumentParams) -> None:
    await ls.configured.wait()
    with ls.quietly():
        uri = params.text_document.uri
        if (await ls.settings(uri)).lines and (document := ls.documents.get(uri)):
            ls.lines.prepare(ls.documents, document)
    await document_changed(ls, params)


async def _changed(ls: Session, params: types.DidChangeTextDocumentParams) -> None:
    if not params.content_changes:
        ls.documents.set_version(params.text_document)
    for change in params.content_changes[-1:]:
        if isinstance(change, types.TextDocumentContentChangePartial):
            cursor_seen(ls, params.text_document.uri, change.range.start.line)
    await document_changed(ls, params)


async def _shut_down(ls: Session, params: None) -> None:
    await ls.index.stop()


async def _configuration_changed(ls: Session, params: types.DidChangeConfigurationParams) -> None:
    ls.editor_settings |= own_section(params.settings)
    ls.generation.report_status()  # An error is reported again below if it still holds.
    await asyncio.gather(follow_workspace(ls), check_all(ls))


def _reporting(command: Command) -> Callable[..., Awaitable[bool]]:
    """Make a command show why it did nothing, and answer whether its edit was applied."""

    async def handler(ls: Session, params: types.ExecuteCommandParams) -> bool:
        try:
            await command(ls, params)
        except DefscribeError as error:
            is_fault = not isinstance(error, LeftAloneError)
            ls.client.tell(
                str(error), types.MessageType.Warning if is_fault else types.MessageType.Info
            )
            return False
        return True

    return handler


async def _set_up(ls: Session, params: types.ExecuteCommandParams) -> dict[str, str]:
    """Download, build and load the model. To run this command is to agree to the download."""
    try:
        settings = await ls.settings(None)
        await ls.generation.installer.ready(
            settings.model, asked=True, consented=True, device=settings.device
        )
        await ls.generation.run(settings, Priority.ASKED, lambda model: None)
    except asyncio.CancelledError:
        ls.generation.installer.cancel()
        raise
    except DefscribeError as error:
        return {"error": str(error)}
    return {}
