"""Get a model ready from within the editor, downloading only with the user's consent."""

import asyncio

from defscribe.errors import DefscribeError
from defscribe.lsp.client import Client
from defscribe.lsp.worker import Message, worker
from defscribe.models.install.registry import Model, find_model
from defscribe.models.install.store import Build


class NotInstalledError(DefscribeError):
    """The user declined or cancelled the model's set-up, or it failed earlier."""

    def __init__(self) -> None:
        super().__init__("the model is not set up; ask again, or run `defscribe setup`")


class Installer:
    """Runs one set-up for each model, however many requests wait for it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._attempts: dict[Model, asyncio.Task[None]] = {}

    def is_ready(self, name: str) -> bool:
        """Tell whether a model can run with no set-up."""
        return Build(find_model(name)).is_ready()

    async def ready(self, name: str, asked: bool, consented: bool = False) -> Build:
        """Return a model's build, setting it up first if need be.

        Args:
            name: The `model` setting.
            asked: Whether the user asked for something. If not, as on a hover, a set-up that was
                declined or that failed is not tried again.
            consented: Whether the user has agreed to the download already.

        Raises:
            DefscribeError: If there is no model to run.
        """
        build = Build(find_model(name))
        if build.is_ready():
            self._attempts.pop(build.model, None)
            return build
        attempt = self._attempts.get(build.model)
        if attempt and attempt.done() and not asked:
            raise NotInstalledError
        if not attempt or attempt.done():
            attempt = asyncio.create_task(self._set_up(name, build.model, consented))
            attempt.add_done_callback(lambda task: task.cancelled() or task.exception())
            self._attempts[build.model] = attempt
        # The set-up goes on when a request that waits for it is cancelled, as hovers mostly are.
        await asyncio.wait([attempt])
        if attempt.cancelled():
            raise NotInstalledError
        attempt.result()
        return build

    def cancel(self) -> None:
        """Stop every set-up."""
        for attempt in self._attempts.values():
            attempt.cancel()

    async def _set_up(self, name: str, model: Model, consented: bool) -> None:
        answer: Message = {}
        try:
            if not consented:
                async with worker("size", name) as messages:
                    answer = await anext(messages)
            if answer.get("megabytes") and not await self._client.agrees(
                f"defscribe needs to download its model, {model} ({answer['megabytes']:,} MB), "
                "from huggingface.co. After that it works offline; your code is never sent.",
                "Download",
            ):
                raise NotInstalledError
            self._client.status("loading", "Setting up the model")
            async with (
                self._client.progress("Setting up the model", measured=True) as report,
                worker("install", name) as messages,
            ):
                async for at in messages:
                    report(at["stage"], at["share"])
        finally:
            self._client.status("idle")
