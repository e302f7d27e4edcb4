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
from defscribe.models.runtime.runner import Role, Runner
from defscribe.models.runtime.scheduler import Priority
from defscribe.settings import Settings

T = TypeVar("T")

REMEMBERED_DOCSTRINGS = 5000
UNLOAD_AFTER_SECONDS = 600


@dataclass
class _SharedJob:
    """A job that several requests may wait for. It is cancelled when the last of them leaves."""

    job: Future[Any]
    result: asyncio.Future[Any]
    role: Role
    waiters: int = 0


class Generation:
    """The models as the handlers see them: set up on demand, cancellable, with a cache."""

    def __init__(self, client: Client) -> None:
        self.installer = Installer(client)
        self._client = client
        self._runner = Runner()
        self._jobs: dict[Hashable, _SharedJob] = {}
        self._foreground_waiters = 0
        self._docstrings: OrderedDict[int, Docstring] = OrderedDict()
        self._unload_timers: dict[Role, asyncio.Task[None]] = {}

    async def run(
        self,
        settings: Settings,
        priority: Priority,
        work: Callable[[Decoder], T],
        role: Role = Role.DOCSTRINGS,
    ) -> T:
        """Return the result of some work on `settings.model`, which stays loaded for its role.

        Cancelling the caller stops the work.
        """
        return await self._run_shared(object(), settings, priority, work, role)

    def recall(self, content: Hashable, settings: Settings) -> Docstring | None:
        """Return the docstring that was written for some content, if it is still in the cache."""
        key = hash((settings.model, content))
        if key in self._docstrings:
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
        written = self.recall(content, settings)
        if not written:
            written = await self._run_shared(key, settings, priority, work, Role.DOCSTRINGS)
        written = self._docstrings.setdefault(key, written)
        if len(self._docstrings) > REMEMBERED_DOCSTRINGS:
            self._docstrings.popitem(last=False)
        return written

    def close(self) -> None:
        """Stop the model's thread."""
        self._runner.close()

    async def _run_shared(
        self,
        key: Hashable,
        settings: Settings,
        priority: Priority,
        work: Callable[[Decoder], T],
        role: Role,
    ) -> T:
        """Wait for the job with some key, which is started unless it is under way already."""
        is_asked = priority in (Priority.ASKED, Priority.BULK)
        build = await self.installer.ready(settings.model, asked=is_asked, device=settings.device)
        if shared := self._jobs.get(key):
            self._runner.raise_priority(shared.job, priority)
        else:
            job = self._runner.submit(build, settings.device, work, priority, role)
            shared = self._jobs[key] = _SharedJob(job, asyncio.wrap_future(job), role)
        self._count_waiter(shared, priority, 1)
        try:
            result: T = await asyncio.shield(shared.result)
            return result
        finally:
            if shared.waiters == 1:
                self._jobs.pop(key).result.cancel()
            self._count_waiter(shared, priority, -1)

    def _count_waiter(self, shared: _SharedJob, priority: Priority, change: int) -> None:
        shared.waiters += change
        if priority != Priority.AHEAD:
            self._foreground_waiters += change
        self._restart_unload_timer(shared.role)
        self.report_status(shared.role)

    def _restart_unload_timer(self, role: Role) -> None:
        """Time each role apart, so that hovers do not keep a large model for bodies in memory."""
        if timer := self._unload_timers.pop(role, None):
            timer.cancel()
        if not any(shared.role == role for shared in self._jobs.values()):
            self._unload_timers[role] = asyncio.create_task(self._unload_later(role))

    async def _unload_later(self, role: Role) -> None:
        await asyncio.sleep(UNLOAD_AFTER_SECONDS)
        await asyncio.wrap_future(self._runner.unload(role))
        self.report_status(role)

    def report_status(self, changed: Role = Role.DOCSTRINGS) -> None:
        """Tell the editor what the models are doing."""
        engines = [self._runner.engine(role) for role in (changed, *Role)]
        engine = next(filter(None, engines), None)
        is_loading = any(not self._runner.engine(shared.role) for shared in self._jobs.values())
        if self._foreground_waiters and is_loading:
            self._client.status("loading")
        elif engine:
            state = "working" if self._foreground_waiters else "ready"
            self._client.status(state, engine.device_note, engine.device)
        else:
            self._client.status("idle")
