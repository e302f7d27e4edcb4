"""Corrections to pygls's handling of the protocol."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol, lsp_method

from defscribe.lsp.documents import Documents


class Protocol(LanguageServerProtocol):
    """The protocol, with our documents and with commands that can be cancelled.

    Attributes:
        exit_status: 1 if `exit` came before `shutdown`, as the specification asks; otherwise 0.
    """

    exit_status = 0

    def handle_message(self, message: Any) -> None:
        """Refuse a request, and drop a notification, before `initialize` or after `shutdown`."""
        method = getattr(message, "method", None)
        if method == types.EXIT and not self._shutdown:
            self.exit_status = 1
        refusal: JsonRpcException
        if self._shutdown and method not in (None, types.EXIT):
            refusal = JsonRpcInvalidRequest("the server has been shut down")
        elif self._workspace is None and method not in (None, types.EXIT, types.INITIALIZE):
            refusal = JsonRpcServerNotInitialized()
        else:
            super().handle_message(message)
            return
        if hasattr(message, "id"):
            self._send_response(message.id, error=refusal.to_response_error())

    def use_own_documents(self) -> Documents:
        """Replace the workspace that pygls made for `initialize`."""
        self._workspace = Documents(self.workspace)
        return self._workspace

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Answer a malformed request with an error; pygls would leave its sender waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def _execute_handler(self, msg_id: Any, *arguments: Any, **options: Any) -> None:
        """Forget a handler once it is done; pygls keeps those of notifications for ever."""
        super()._execute_handler(msg_id, *arguments, **options)
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(  # type: ignore[override]
        self, params: types.ExecuteCommandParams
    ) -> Any:
        """Run a command as the request's own task; in pygls, a cancelled one keeps running."""
        if not (command := self.fm.commands.get(params.command)):
            raise JsonRpcInvalidParams(f"there is no command {params.command!r}")
        return await command(params)
