"""What the server tells and asks the editor: messages, questions, progress and status."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

# Takes a message, and the share of the work that is done if that is known.
Report = Callable[[str, float | None], None]


class Client:
    """The editor. Only the capabilities that it declares are used.

    Attributes:
        is_working: Whether the last status said that the large model is busy.
    """

    def __init__(self, server: LanguageServer) -> None:
        self.is_working = False
        self._server = server
        self._shown_messages: set[str] = set()

    def can(self, capability: str) -> Any:
        """Return the value of a dotted capability, or None if the editor does not name it."""
        value: Any = self._server.client_capabilities
        for name in capability.split("."):
            value = value.get(name) if isinstance(value, dict) else getattr(value, name, None)
        return value

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        """Show a message."""
        self._server.window_show_message(types.ShowMessageParams(kind, f"defscribe: {message}"))

    def tell_once(self, message: str) -> None:
        """Show a message unless it has been shown before."""
        if message not in self._shown_messages:
            self._shown_messages.add(message)
            self.tell(message)

    async def agrees(self, question: str, answer: str) -> bool:
        """Ask a question, and tell whether the user picked the one answer that means yes."""
        actions = [types.MessageActionItem(answer), types.MessageActionItem("Not now")]
        params = types.ShowMessageRequestParams(types.MessageType.Info, question, actions)
        with suppress(JsonRpcException):
            picked = await self._server.window_show_message_request_async(params)
            return picked is not None and picked.title == answer
        return False

    def status(self, state: str, detail: str = "", device: str | None = None) -> None:
        """Send the `defscribe/status` notification to an editor that asked for it."""
        self.is_working = state == "working"
        if self.can("experimental.defscribe.status"):
            status = {"state": state, "detail": detail, "device": device}
            self._server.protocol.notify("defscribe/status", status)

    @asynccontextmanager
    async def progress(
        self, title: str, token: types.ProgressToken | None = None, measured: bool = False
    ) -> AsyncIterator[Report]:
        """Show progress around some work; its Cancel button cancels the current task."""
        progress, task = self._server.work_done_progress, asyncio.current_task()
        if token is None and self.can("window.work_done_progress"):
            new_token = str(uuid.uuid4())
            with suppress(JsonRpcException):
                await progress.create_async(new_token)
                token = new_token
        if token is None or task is None:
            yield lambda message, share: None
            return
        shown: object = None

        def report(message: str, share: float | None) -> None:
            nonlocal shown
            percentage = None if share is None else int(share * 100)
            if shown != (message, percentage):
                shown = (message, percentage)
                progress.report(
                    token, types.WorkDoneProgressReport(message=message, percentage=percentage)
                )

        progress.begin(
            token,
            types.WorkDoneProgressBegin(
                title, cancellable=True, percentage=0 if measured else None
            ),
        )
        progress.tokens[token].add_done_callback(lambda _: task.cancel())
        try:
            yield report
        finally:
            progress.end(token, types.WorkDoneProgressEnd())
