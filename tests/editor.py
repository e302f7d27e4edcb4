"""A small editor that drives the real server over stdio.

It shares no code with the server, so that it checks the server's positions and edits.
"""

import asyncio
import itertools
import json
import os
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

Json = dict[str, Any]

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class ResponseError(Exception):
    """The server answered a request with an error."""


class Editor:
    """One connection, with the documents that are open in it.

    Attributes:
        process: The server.
        texts: Each open document's text, by URI.
        received: Every request and notification that the server sent.
        answer: The title of the button to pick when the server asks something.
        settings: What `workspace/configuration` gets, if the editor offers that.
        before_edit: Awaited when an edit arrives, before its version is checked.
    """

    def __init__(self, process: asyncio.subprocess.Process, encoding: str) -> None:
        self.process = process
        self.texts: dict[str, str] = {}
        self.received: list[Json] = []
        self.answer: str | None = None
        self.settings: Json = {}
        self.before_edit: Callable[[], Awaitable[None]] | None = None
        self.capabilities: Json = {}
        self._codec, self._unit = _UNITS[encoding]
        self._versions: dict[str, int] = {}
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Any]] = {}
        self._reader = asyncio.create_task(self._read())

    def notify(self, method: str, params: Any) -> None:
        """Send a notification."""
        self._send({"method": method, "params": params})

    def send(self, method: str, params: Any) -> tuple[int, "asyncio.Future[Any]"]:
        """Send a request, and return its id and its future result."""
        number = next(self._ids)
        self._pending[number] = asyncio.get_running_loop().create_future()
        self._send({"id": number, "method": method, "params": params})
        return number, self._pending[number]

    async def request(self, method: str, params: Any) -> Any:
        """Send a request and wait for its result."""
        return await asyncio.wait_for(self.send(method, params)[1], 600)

    def configure(self, **settings: object) -> None:
        """Change some settings."""
        self.notify("workspace/didChangeConfiguration", {"settings": settings})

    def open(self, uri: str, text: str) -> None:
        """Open a document."""
        self.texts[uri], self._versions[uri] = text, 1
        item = {"uri": uri, "languageId": "python", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def close(self, uri: str) -> None:
        """Close a document."""
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def open_notebook(self, uri: str, cells: dict[str, str]) -> None:
        """Open a notebook, given each cell's text by its URI."""
        self.texts |= cells
        self._versions |= dict.fromkeys(cells, 1)
        kinds = [{"kind": 2, "document": cell} for cell in cells]
        notebook = {"uri": uri, "notebookType": "jupyter-notebook", "version": 1, "cells": kinds}
        items = [
            {"uri": c, "languageId": "python", "version": 1, "text": t} for c, t in cells.items()
        ]
        self.notify(
            "notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": items}
        )

    def replace(self, uri: str, start: int, end: int, new: str) -> None:
        """Change the text between two offsets, and tell the server."""
        span = {"start": self.position(uri, start), "end": self.position(uri, end)}
        self.texts[uri] = self.texts[uri][:start] + new + self.texts[uri][end:]
        self._versions[uri] += 1
        document = {"uri": uri, "version": self._versions[uri]}
        changes = [{"range": span, "text": new}]
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def touch(self, uri: str) -> None:
        """Give a document a new version with no change to its text."""
        self._versions[uri] += 1
        document = {"uri": uri, "version": self._versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": []})

    def apply(self, uri: str, edits: list[Json]) -> None:
        """Make the server's edits."""
        spans = [[self._offset(uri, e["range"][end]) for end in ("start", "end")] for e in edits]
        for (start, end), _, edit in sorted(zip(spans, itertools.count(), edits), reverse=True):
            self.replace(uri, start, end, edit["newText"])

    def position(self, uri: str, offset: int) -> Json:
        """Return the position of an offset."""
        above = self.texts[uri][:offset].replace("\r\n", "\n").replace("\r", "\n")
        line = above[above.rfind("\n") + 1 :].encode(self._codec)
        return {"line": above.count("\n"), "character": len(line) // self._unit}

    def at(self, uri: str, offset: int) -> Json:
        """Return the parameters of a request about one place."""
        return {"textDocument": {"uri": uri}, "position": self.position(uri, offset)}

    async def actions(self, uri: str, position: Json, only: list[str] | None = None) -> list[Json]:
        """List the code actions at a position."""
        params = {
            "textDocument": {"uri": uri},
            "range": {"start": position, "end": position},
            "context": {"diagnostics": [], "only": only},
        }
        return list(await self.request("textDocument/codeAction", params))

    async def act(self, uri: str, position: Json, kind: str) -> Any:
        """Pick the code action of a kind and run its command."""
        [action] = [a for a in await self.actions(uri, position, [kind]) if a["kind"] == kind]
        return await self.request("workspace/executeCommand", action["command"])

    async def ghost_text(self, uri: str, offset: int) -> str:
        """Return the inline completion that typing up to an offset brings, or ""."""
        params = self.at(uri, offset) | {"context": {"triggerKind": 2}}
        items = (await self.request("textDocument/inlineCompletion", params))["items"]
        return str(items[0]["insertText"]) if items else ""

    def sent(self, method: str) -> list[Any]:
        """Return the parameters of each message of one method that the server sent."""
        return [message.get("params") for message in self.received if message["method"] == method]

    def progress(self, title: str) -> list[Json]:
        """Return the reports, each with its token, of work whose title starts a certain way."""
        reports = [{"token": each["token"], **each["value"]} for each in self.sent("$/progress")]
        tokens = {each["token"] for each in reports if each.get("title", "").startswith(title)}
        return [each for each in reports if each["token"] in tokens]

    def _offset(self, uri: str, position: Json) -> int:
        text = self.texts[uri]
        start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))][position["line"]]
        before = text[start:].encode(self._codec)[: position["character"] * self._unit]
        return int(start + len(before.decode(self._codec)))

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self.process.stdin
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    async def _read(self) -> None:
        assert self.process.stdout
        with suppress(asyncio.IncompleteReadError):
            while header := await self.process.stdout.readuntil(b"\r\n\r\n"):
                length = int(header.split()[1])
                message = json.loads(await self.process.stdout.readexactly(length))
                if "method" in message:
                    self.received.append(message)
                    if "id" in message:
                        self._send({"id": message["id"], "result": await self._serve(message)})
                elif (future := self._pending.pop(message["id"])).done():
                    continue
                elif "error" in message:
                    future.set_exception(ResponseError(message["error"]))
                else:
                    future.set_result(message["result"])
        for future in self._pending.values():
            future.cancel()

    async def _serve(self, request: Json) -> Any:
        match request["method"]:
            case "window/showMessageRequest":
                return self.answer and {"title": self.answer}
            case "workspace/configuration":
                return [self.settings]
            case "workspace/applyEdit":
                if self.before_edit:
                    await self.before_edit()
                changes = request["params"]["edit"]["documentChanges"]
                documents = [change["textDocument"] for change in changes]
                if any(
                    each["version"] not in (None, self._versions.get(each["uri"]))
                    for each in documents
                ):
                    return {"applied": False, "failureReason": "another version"}
                for uri in {each["uri"] for each in documents} - self.texts.keys():
                    self.open(uri, Path(url2pathname(urlparse(uri).path)).read_bytes().decode())
                for change in changes:
                    self.apply(change["textDocument"]["uri"], change["edits"])
                return {"applied": True}
        return None


@asynccontextmanager
async def start_editor(
    root: Path,
    options: Json | None = None,
    capabilities: Json | None = None,
    environment: dict[str, str] | None = None,
    encoding: str = "utf-16",
) -> AsyncIterator[Editor]:
    """Start `defscribe serve` in a folder, initialize it, and shut it down afterwards."""
    process = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("defscribe"),
        "serve",
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        cwd=root,
        env=os.environ | (environment or {}),
    )
    editor = Editor(process, encoding)
    able = {"general": {"positionEncodings": [encoding]}, "window": {"workDoneProgress": True}}
    try:
        params = {
            "processId": os.getpid(),
            "rootUri": root.as_uri(),
            "capabilities": able | (capabilities or {}),
            "initializationOptions": options,
        }
        editor.capabilities = (await editor.request("initialize", params))["capabilities"]
        editor.notify("initialized", {})
        yield editor
        if process.returncode is None:
            await editor.request("shutdown", None)
            editor.notify("exit", None)
            await asyncio.wait_for(process.wait(), 30)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
