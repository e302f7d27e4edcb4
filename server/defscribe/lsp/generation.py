"""Run features on the model without blocking the event loop."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from defscribe.docstrings.outline import Docstring
from defscribe.lsp.client import Client
from defscribe.lsp.installer import Installer
from defscribe.models.decoding import Decoder
from defscribe.models.runtime.runner import Runner
from defscribe.models.runtime.scheduler import Priority
from defscribe.settings import Settings

T = TypeVar("T")

REMEMBERED_DOCSTRINGS = 5000
UNLOAD_AFTER_SECONDS = 600


@dataclass
class _Shared:
    """A job, for as long as anyone waits for it."""

    job: Future[Any]
    result: asyncio.Future[Any]
    waiters: int = 0


class Generation:
    """The model as the handlers see it: set up on demand, cancellable, with a short memory."""

    def __init__(self, client: Client) -> None:
        self.installer = Installer(client)
        self._client = client
        self._runner = Runner()
        self._shared: dict[Hashable, _Shared] = {}
        self._awaited = 0
        self._docstrings: OrderedDict[int, Docstring] = OrderedDict()
        self._unloading: asyncio.Task[None] | None = None

    async def run(self, settings: Settings, priority: Priority, work: Callable[[Decoder], T]) -> T:
        """Return the result of some work on the model. Cancelling the caller stops the work."""
        return await self._join(object(), settings, priority, work)

    def recall(self, content: Hashable, settings: Settings) -> Docstring | None:
        """Return the docstring that was written for some content, if it is still remembered."""
        if (key := hash((settings.model, content))) in self._docstrings:
            self._docstrings.move_to_end(key)
        return self._docstrings.get(key)

    async def remember(
        self,
        content: Hashable,
        settings: Settings,
        priority: Priority,
        work: Callable[[Decoder], Docstring],
    ) -> Docstring:
        """Return the docstring for some content: the same one for a hover and for the insertion."""
        key = hash((settings.model, content))
        written = self.recall(content, settings) or await self._join(key, settings, priority, work)
        written = self._docstrings.setdefault(key, written)
        if len(self._docstrings) > REMEMBERED_DOCSTRINGS:
            self._docstrings.popitem(last=False)
        return written

    def close(self) -> None:
        """Stop the model's thread."""
        self._runner.close()

    async def _join(
        self, key: Hashable, settings: Settings, priority: Priority, work: Callable[[Decoder], T]
    ) -> T:
        """Wait for the job with some key, which is started unless it is under way already."""
        is_asked = priority in (Priority.ASKED, Priority.BULK)
        build = await self.installer.ready(settings.model, asked=is_asked)
        if shared := self._shared.get(key):
            self._runner.raise_priority(shared.job, priority)
        else:
            job = self._runner.submit(build, settings.device, work, priority)
            shared = self._shared[key] = _Shared(job, asyncio.wrap_future(job))
        self._count(shared, priority, 1)
        try:
            result: T = await asyncio.shield(shared.result)
            return result
        finally:
            if shared.waiters == 1:
                self._shared.pop(key).result.cancel()
            self._count(shared, priority, -1)

    def _count(self, shared: _Shared, priority: Priority, change: int) -> None:
        shared.waiters += change
        self._awaited += change * (priority != Priority.AHEAD)
        if self._unloading:
            self._unloading.cancel()
        self._unloading = None if self._shared else asyncio.create_task(self._unload_later())
        self._report()

    async def _unload_later(self) -> None:
        await asyncio.sleep(UNLOAD_AFTER_SECONDS)
        await asyncio.wrap_future(self._runner.unload())
        self._report()

    def _report(self) -> None:
        if engine := self._runner.engine:
            state = "working" if self._awaited else "ready"
            self._client.status(state, engine.device_note, engine.device)
        else:
            self._client.status("loading" if self._awaited else "idle")
