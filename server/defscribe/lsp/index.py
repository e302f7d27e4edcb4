"""Keep the index in step with the editor, and use it off the event loop."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from defscribe.errors import DefscribeError
from defscribe.lsp.client import Client, Report
from defscribe.lsp.documents import Document
from defscribe.lsp.worker import worker

if TYPE_CHECKING:
    from defscribe.index.workspace_index import WorkspaceIndex

T = TypeVar("T")

# More changed files than this, as after a change of branch, go to the worker.
_FEW_FILES = 20
_ENCODED_AT_ONCE = 4
# An editor that reports no changes to files gets a new scan when the index is this old.
_UNWATCHED_SECONDS = 30


class Index:
    """The workspace's index. A worker process fills it; one thread here reads and updates it.

    Attributes:
        roots: The folders that are indexed, or None while the index is switched off.
        is_watched: Whether the editor reports changes to files.
        version: Grows whenever saved files have been taken in.
    """

    def __init__(self, client: Client) -> None:
        self.roots: list[Path] | None = None
        self.is_watched = False
        self.version = 0
        self._client = client
        self._thread = ThreadPoolExecutor(1, "index")
        self._index: WorkspaceIndex | None = None
        self._scan: asyncio.Task[None] | None = None
        self._scanned_at = 0.0
        self._searchable = asyncio.Event()
        self._encoding: asyncio.Task[None] | None = None
        self._habits: Counter[str] = Counter()
        self._habits_version = -1

    def follow(self, roots: list[Path] | None) -> None:
        """Index these folders from now on, or with None, nothing."""
        if roots != self.roots:
            self.roots = roots
            self.version += 1
            self._thread.submit(self._close_index)
            self.rescan()

    def rescan(self) -> None:
        """Have the worker look at every file."""
        if self._scan:
            self._scan.cancel()
        self._scanned_at = time.monotonic()
        self._searchable.clear()
        self._scan = asyncio.create_task(self._run_worker())

    async def searchable(self, seconds: float, may_rescan: bool = True) -> None:
        """Wait until the scan has read every file, but not beyond some seconds from its start."""
        age = time.monotonic() - self._scanned_at
        may_be_stale = not self.is_watched and age > _UNWATCHED_SECONDS
        if may_rescan and may_be_stale and self._scan and self._scan.done():
            self.rescan()
        elif age < seconds:
            # Python 3.11's wait_for loses a cancel that comes just as the wait ends.
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds - age):
                    await self._searchable.wait()

    async def files_changed(self, paths: Iterable[Path]) -> None:
        """Take in changes on the disk."""
        paths = [path.parent if path.name == ".gitignore" else path for path in paths]
        if not paths:
            return

        def refresh(index: "WorkspaceIndex") -> bool:
            return all(index.refresh_path(path, _FEW_FILES) for path in dict.fromkeys(paths))

        if self.roots and (len(paths) > _FEW_FILES or not await self.use(refresh)):
            self.rescan()
        self.version += 1

    async def use(
        self, work: Callable[["WorkspaceIndex"], T], documents: dict[str, Document] | None = None
    ) -> T:
        """Return the result of some work on the index.

        Args:
            work: What to do, on the index's thread.
            documents: The open documents to lay over their files first, by path or URI.
        """
        loop = asyncio.get_running_loop()
        on_damage = partial(loop.call_soon_threadsafe, self.rescan)
        result = await loop.run_in_executor(
            self._thread, self._run_on_thread, work, documents, on_damage
        )
        if not self._encoding or self._encoding.done():
            self._encoding = asyncio.create_task(self._encode_new())
        return result

    async def habits(self) -> Counter[str]:
        """Return the count of the saved docstrings' habits. It is cached until files change."""
        version = self.version
        if self._habits_version != version:
            self._habits = await self.use(lambda index: index.habits())
            self._habits_version = version
        return self._habits

    async def stop(self) -> None:
        """End the worker, while its progress can still be taken off the screen."""
        if self._scan:
            self._scan.cancel()
            await asyncio.wait([self._scan])

    def close(self) -> None:
        """Stop the thread and close the databases."""
        self._thread.shutdown(cancel_futures=True)
        self._close_index()

    def _run_on_thread(
        self,
        work: Callable[["WorkspaceIndex"], T],
        documents: dict[str, Document] | None,
        on_damage: Callable[[], object],
    ) -> T:
        # NumPy and the tokenizer take long to import, and `initialize` must be answered at once.
        from defscribe.index.workspace_index import WorkspaceIndex

        if not self._index:
            self._index = WorkspaceIndex(self.roots or [], on_damage=on_damage)
        if documents is not None:
            self._index.overlay({path: each.text for path, each in documents.items()})
        return work(self._index)

    def _close_index(self) -> None:
        if self._index:
            self._index.close()
        self._index = None

    async def _encode_new(self) -> None:
        """Encode what was just saved or typed, a little at a time so that no search waits."""

        def step(index: "WorkspaceIndex") -> int:
            return index.encode_some(_ENCODED_AT_ONCE, unsaved_only=is_scanning)

        with suppress(DefscribeError):
            while True:
                is_scanning = bool(self._scan and not self._scan.done())
                await asyncio.sleep(0.01)
                if self._client.is_working:
                    await asyncio.sleep(0.2)
                elif not await self.use(step):
                    return

    async def _run_worker(self) -> None:
        try:
            if not self.roots:
                return
            async with AsyncExitStack() as stack:
                messages = await stack.enter_async_context(worker("index", *map(str, self.roots)))
                report: Report | None = None
                async for message in messages:
                    if "searchable" in message:
                        self.version += 1
                        self._searchable.set()
                        continue
                    if report is None:
                        progress = self._client.progress("Indexing", measured=True)
                        report = await stack.enter_async_context(progress)
                    report(message["stage"], message["share"])
        except DefscribeError as error:
            self._client.tell_once(str(error))
        finally:
            if self._scan is asyncio.current_task():
                self._searchable.set()
