"""Where we need the protocol to behave otherwise than pygls has it."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol, lsp_method

from defscribe.lsp.documents import Documents


class Protocol(LanguageServerProtocol):
    """The protocol, with our documents and with commands that can be cancelled."""

    def use_own_documents(self) -> Documents:
        """Replace the workspace that pygls made for `initialize`."""
        self._workspace = Documents(self.workspace)
        return self._workspace

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(  # type: ignore[override]
        self, params: types.ExecuteCommandParams
    ) -> Any:
        """Run a command as the request's own task; in pygls, a cancelled one keeps running."""
        if not (command := self.fm.commands.get(params.command)):
            raise JsonRpcInvalidParams(f"there is no command {params.command!r}")
        return await command(params)
