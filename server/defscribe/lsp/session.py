"""The server's state for one editor."""

import asyncio
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from defscribe.docstrings.outline import Docstring
from defscribe.errors import DefscribeError, UnusableOutputError
from defscribe.lsp.client import Client
from defscribe.lsp.documents import Documents
from defscribe.lsp.generation import Generation
from defscribe.lsp.index import Index
from defscribe.lsp.installer import NotInstalledError
from defscribe.lsp.latest import Latest
from defscribe.lsp.lines import Lines
from defscribe.lsp.protocol import Protocol
from defscribe.settings import Settings, settings_for

log = logging.getLogger(__name__)


class Session(LanguageServer):
    """The connection, the open documents, the settings, the index and the model.

    Attributes:
        documents: The open documents; there from `initialize` on.
        editor_settings: The initialization options, updated by configuration changes.
        marked: The documents that have diagnostics.
        configured: Set once the index knows its folders.
        resting: The timer that fires when the cursor has stopped moving.
        prefetching: The job that prepares the docstring near that cursor.
    """

    protocol: Protocol
    documents: Documents

    def __init__(self) -> None:
        cells = types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")])
        super().__init__(
            "defscribe",
            version("defscribe"),
            protocol_cls=Protocol,
            notebook_document_sync=types.NotebookDocumentSyncOptions([cells]),
        )
        self.editor_settings: dict[str, Any] = {}
        self.client = Client(self)
        self.generation = Generation(self.client)
        self.index = Index(self.client)
        self.lines = Lines(self.index)
        self.marked: set[str] = set()
        self.configured = asyncio.Event()
        self.resting: Latest[None] = Latest()
        self.prefetching: Latest[tuple[Settings, Docstring]] = Latest()

    async def settings(self, uri: str | None, folder: Path | None = None) -> Settings:
        """Return the settings for a document, asking the editor for those of its folder."""
        values = self.editor_settings
        if self.client.can("workspace.configuration"):
            item = types.ConfigurationItem(scope_uri=uri, section="defscribe")
            with suppress(JsonRpcException):
                answers = await self.workspace_configuration_async(
                    types.ConfigurationParams([item])
                )
                values = values | own_section(answers[0] if answers else None)
        folder = folder or self.documents.folder_of(uri or "")
        return settings_for(folder, values, "the editor's settings")

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Catch the errors of work that the user did not ask for.

        A missing model or an unusable output is only logged. Any other error is shown once.
        """
        try:
            yield
        except (NotInstalledError, UnusableOutputError) as error:
            log.debug("%s", error)
        except DefscribeError as error:
            self.client.status("error", str(error))
            self.client.tell_once(str(error))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Log where a fault of ours arose, but not its message, which may quote the user's code."""
        fault = sys.exception() or error
        places = "".join(traceback.format_tb(fault.__traceback__))
        log.error("internal error: %s\n%s", type(fault).__name__, places)


def own_section(settings: Any) -> dict[str, Any]:
    """Return our settings from what an editor sent, with or without the "defscribe" key."""
    section = settings.get("defscribe", settings) if isinstance(settings, dict) else None
    return dict(section) if isinstance(section, dict) else {}
