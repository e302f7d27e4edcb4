"""Run features on the model without blocking the event loop."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar

from defscribe.docstrings.model import Docstring
from defscribe.lsp.client import Client
from defscribe.lsp.installer import Installer
from defscribe.models.decoding import Decoder
from defscribe.models.runner import Runner
from defscribe.models.scheduler import Priority
from defscribe.settings import Settings

T = TypeVar("T")

_REMEMBERED_DOCSTRINGS = 5000


class Generation:
    """The model as the handlers see it: set up on demand, cancellable, with a short memory."""

    def __init__(self, client: Client) -> None:
        self.installer = Installer(client)
        self._client = client
        self._runner = Runner()
        self._jobs = 0
        self._docstrings: OrderedDict[int, Docstring] = OrderedDict()

    async def run(self, settings: Settings, priority: Priority, work: Callable[[Decoder], T]) -> T:
        """Return the result of some work on the model. Cancelling the caller stops the work."""
        build = await self.installer.ready(settings.model, asked=priority != Priority.OFFERED)
        self._jobs += 1
        self._report()
        try:
            job = self._runner.submit(build, settings.device, work, priority)
            return await asyncio.wrap_future(job)
        finally:
            self._jobs -= 1
            self._report()

    async def remembered(
        self,
        content: Hashable,
        settings: Settings,
        priority: Priority,
        work: Callable[[Decoder], Docstring],
    ) -> Docstring:
        """Return the docstring for some content: the same one for a hover and for the insertion."""
        key = hash((settings.model, content))
        if key not in self._docstrings:
            self._docstrings.setdefault(key, await self.run(settings, priority, work))
        self._docstrings.move_to_end(key)
        if len(self._docstrings) > _REMEMBERED_DOCSTRINGS:
            self._docstrings.popitem(last=False)
        return self._docstrings[key]

    def close(self) -> None:
        """Stop the model's thread."""
        self._runner.close()

    def _report(self) -> None:
        if engine := self._runner.engine:
            state = "working" if self._jobs else "ready"
            self._client.status(state, engine.device_note, engine.device)
        else:
            self._client.status("loading" if self._jobs else "idle")
