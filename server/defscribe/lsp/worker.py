"""Long jobs in a process of their own: set-up and indexing.

Their memory is then given back, they never hold up the event loop, and cancelling one is killing
it. This module is both the program, which prints one JSON object a line, and the way to run it.
"""

import asyncio
import json
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import psutil

from defscribe.errors import DefscribeError
from defscribe.lsp.stdio import private_stdin

Message = dict[str, Any]


@asynccontextmanager
async def worker(job: str, *arguments: str) -> AsyncIterator[AsyncIterator[Message]]:
    """Start a job and yield its messages, which raise `DefscribeError` if it fails."""
    # -P keeps the workspace, which is our current folder, off the import path.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, job, *arguments),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )

    async def messages() -> AsyncIterator[Message]:
        assert process.stdout
        async for line in process.stdout:
            message = json.loads(line)
            if "error" in message:
                raise DefscribeError(message["error"])
            yield message
        if status := await process.wait():
            raise DefscribeError(f"the {job} job stopped with status {status}; see the log")

    try:
        yield messages()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _send(**message: object) -> None:
    try:
        print(json.dumps(message), flush=True)
    except BrokenPipeError:
        os._exit(1)


def _exit_when_server_ends(stdin: BinaryIO) -> None:
    """Exit when stdin closes, however the server ended. Every job is safe to cut off."""
    os.read(stdin.fileno(), 1)
    os._exit(1)


def _progress(stage: str, share: float) -> None:
    _send(stage=stage, share=share)


def _main(job: str, *arguments: str) -> None:
    if job == "index":
        from defscribe.index.indexing import index_fully

        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        index_fully(map(Path, arguments), _progress, lambda: _send(searchable=True), workers=1)
        return

    from defscribe.models.install.registry import find_model
    from defscribe.models.install.setup import install, megabytes_to_download

    if job == "size":
        _send(megabytes=megabytes_to_download(find_model(*arguments)))
    elif job == "best":
        from defscribe.models.best import set_up_best

        set_up_best(_progress, *arguments)
    else:
        install(find_model(*arguments), _progress)


if __name__ == "__main__":
    threading.Thread(target=_exit_when_server_ends, args=[private_stdin()], daemon=True).start()
    try:
        _main(*sys.argv[1:])
    except DefscribeError as error:
        _send(error=str(error))
