"""The editor's side of a connection to the real server, as far as measurements need it."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from lsprotocol.converters import get_converter
from pygls.client import JsonRPCClient

from defscribe.syntax.text import Source

Json = dict[str, Any]

# In UTF-32 a column is an index into a Python string.
_CAPABILITIES = {"general": {"positionEncodings": ["utf-32"]}, "window": {"workDoneProgress": True}}
_IGNORED = (
    "textDocument/publishDiagnostics",
    "window/showMessage",
    "window/showMessageRequest",
    "window/workDoneProgress/create",
)
_REQUEST_SECONDS = 600


class Editor(JsonRPCClient):
    """A client that keeps its documents in step with the server, and accepts every edit.

    Attributes:
        texts: Each open document's text, by URI.
        last_edits: The edits that the server last made to a document.
        indexing: The last report on the progress of indexing, if any.
    """

    def __init__(self) -> None:
        # pygls's own converter would turn each JSON object into a named tuple.
        super().__init__(converter_factory=get_converter)
        self.texts: dict[str, str] = {}
        self.last_edits: list[Json] = []
        self.indexing: Json = {}
        self._indexing_token: object = None
        self._version = 0
        self.feature("workspace/applyEdit")(lambda params: self._apply(params))
        self.feature("$/progress")(lambda params: self._note_progress(params))
        for method in _IGNORED:
            self.feature(method)(lambda params: None)

    @property
    def process(self) -> asyncio.subprocess.Process:
        """The server."""
        assert self._server
        return self._server

    def notify(self, method: str, params: Json) -> None:
        """Send a notification."""
        self.protocol.notify(method, params)

    async def request(self, method: str, params: Json | None, request_id: str | None = None) -> Any:
        """Send a request and wait for its result. With an id, it can be cancelled."""
        async with asyncio.timeout(_REQUEST_SECONDS):
            return await self.protocol.send_request_async(method, params, request_id)

    def configure(self, **settings: object) -> None:
        """Change some settings."""
        self.notify("workspace/didChangeConfiguration", {"settings": settings})

    def open(self, uri: str, text: str) -> None:
        """Open a document."""
        self.texts[uri] = text
        item = self._next_version(uri) | {"languageId": "python", "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def close(self, uri: str) -> None:
        """Close a document."""
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def replace(self, uri: str, start: int, end: int, new: str) -> None:
        """Change the text between two offsets."""
        span = {"start": self.position(uri, start), "end": self.position(uri, end)}
        self.texts[uri] = self.texts[uri][:start] + new + self.texts[uri][end:]
        changes = [{"range": span, "text": new}]
        params = {"textDocument": self._next_version(uri), "contentChanges": changes}
        self.notify("textDocument/didChange", params)

    def position(self, uri: str, offset: int) -> Json:
        """Return the position of an offset. This is timed too, so it makes no table of lines."""
        text = self.texts[uri]
        line_start = text.rfind("\n", 0, offset) + 1
        return {"line": text.count("\n", 0, offset), "character": offset - line_start}

    def at(self, uri: str, offset: int) -> Json:
        """Return the parameters of a request about one place."""
        return {"textDocument": {"uri": uri}, "position": self.position(uri, offset)}

    async def actions(self, uri: str, position: Json, kind: str | None = None) -> Any:
        """List the code actions at a position: all, or those of a kind."""
        context = {"diagnostics": [], "only": [kind] if kind else None}
        params = {"textDocument": {"uri": uri}, "range": {"start": position, "end": position}}
        return await self.request("textDocument/codeAction", params | {"context": context})

    async def act(self, uri: str, position: Json, kind: str) -> Any:
        """Run the code action of a kind."""
        offered = await self.actions(uri, position, kind)
        [command] = [action["command"] for action in offered if action["kind"] == kind]
        return await self.request("workspace/executeCommand", command)

    async def ghost_text(self, uri: str, offset: int) -> str:
        """Return the inline completion at an offset, or ""."""
        params = self.at(uri, offset) | {"context": {"triggerKind": 2}}
        found = await self.request("textDocument/inlineCompletion", params)
        return str(found["items"][0]["insertText"]) if found["items"] else ""

    def _next_version(self, uri: str) -> Json:
        self._version += 1
        return {"uri": uri, "version": self._version}

    def _apply(self, params: Json) -> Json:
        for change in params["edit"]["documentChanges"]:
            uri, self.last_edits = change["textDocument"]["uri"], change["edits"]
            source = Source(self.texts[uri])
            spans = []
            for number, edit in enumerate(self.last_edits):
                start, end = edit["range"]["start"], edit["range"]["end"]
                offsets = [source.offset(each["line"], each["character"]) for each in (start, end)]
                spans.append((offsets, number, edit["newText"]))
            for (start, end), _, text in sorted(spans, reverse=True):
                self.replace(uri, start, end, text)
        return {"applied": True}

    def _note_progress(self, params: Json) -> None:
        if params["value"].get("title") == "Indexing":
            self._indexing_token = params["token"]
        if params["token"] == self._indexing_token:
            self.indexing = params["value"]


@asynccontextmanager
async def start_editor(root: Path, options: Json | None = None) -> AsyncIterator[Editor]:
    """Start `defscribe serve` in a folder, and shut it down afterwards."""
    editor = Editor()
    await editor.start_io(str(Path(sys.executable).with_name("defscribe")), "serve", cwd=root)
    log = asyncio.create_task(_pass_on_log(editor.process))
    try:
        workspace = {"processId": os.getpid(), "rootUri": root.as_uri()}
        client = {"capabilities": _CAPABILITIES, "initializationOptions": options}
        await editor.request("initialize", workspace | client)
        editor.notify("initialized", {})
        yield editor
        await editor.request("shutdown", None)
    finally:
        with suppress(ProcessLookupError):
            editor.process.kill()
        await editor.stop()  # type: ignore[no-untyped-call]
        await log


async def _pass_on_log(server: asyncio.subprocess.Process) -> None:
    """Print the server's log. pygls pipes it, and a pipe that nobody reads would stall it."""
    assert server.stderr
    async for line in server.stderr:
        print(line.decode(errors="replace"), end="", file=sys.stderr)
