"""Get a model ready from within the editor, downloading only with the user's consent."""

import asyncio

from lsprotocol import types

from defscribe.errors import DefscribeError
from defscribe.lsp.client import Client
from defscribe.lsp.worker import worker
from defscribe.models.install import choice
from defscribe.models.install.registry import BEST, Model, find_model
from defscribe.models.install.store import Build
from defscribe.settings import AUTO_MODEL

_PRIVACY = "After that it works offline; your code is never sent."


class NotInstalledError(DefscribeError):
    """The user declined or cancelled the model's set-up, or it failed earlier."""

    def __init__(self) -> None:
        super().__init__("the model is not set up; ask again, or run `defscribe setup`")


class Installer:
    """Runs one set-up for each model, however many requests wait for it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._attempts: dict[Model | str, asyncio.Task[None]] = {}
        self._offer: asyncio.Task[None] | None = None

    def is_ready(self, name: str) -> bool:
        """Tell whether a model can run with no set-up."""
        return choice.is_ready(name)

    async def ready(
        self, name: str, asked: bool, consented: bool = False, device: str = "auto"
    ) -> Build:
        """Return a model's build, setting it up first if need be.

        Args:
            name: The `model` setting.
            asked: Whether the user asked for something. If not, as on a hover, a set-up that was
                declined or that failed is not tried again.
            consented: Whether the user has agreed to the download already.
            device: The `device` setting, with which `best` is tested and timed.

        Raises:
            DefscribeError: If there is no model to run.
        """
        offers_best = name.lower() == AUTO_MODEL
        name = choice.resolve(name)
        # Which model `best` stands for may change during its set-up.
        key = BEST if name == BEST else find_model(name)
        if choice.is_ready(name):
            self._attempts.pop(key, None)
            if offers_best and consented:
                self._start_offer(device)
            return choice.find_build(name)

        attempt = self._attempts.get(key)
        if attempt and attempt.done() and not asked:
            raise NotInstalledError
        if not attempt or attempt.done():
            attempt = asyncio.create_task(self._set_up(name, consented, device, offers_best))
            attempt.add_done_callback(_mark_error_as_seen)
            self._attempts[key] = attempt
        # The set-up goes on when a request that waits for it is cancelled, as hovers mostly are.
        await asyncio.wait([attempt])
        if attempt.cancelled():
            raise NotInstalledError
        attempt.result()
        return choice.find_build(name)

    def cancel(self) -> None:
        """Stop every set-up."""
        for attempt in self._attempts.values():
            attempt.cancel()
        if self._offer:
            self._offer.cancel()

    async def _set_up(self, name: str, consented: bool, device: str, offers_best: bool) -> None:
        if name == BEST:
            title, job = "Setting up the larger model", ("best", device)
        else:
            title, job = "Setting up the model", ("install", name)
        try:
            if not consented and not await self._may_download(name, offers_best):
                raise NotInstalledError
            if offers_best:
                self._start_offer(device)
            self._client.status("loading", title)
            async with (
                self._client.progress(title, measured=True) as report,
                worker(*job) as messages,
            ):
                async for message in messages:
                    report(message["stage"], message["share"])
        finally:
            self._client.status("idle")

    async def _may_download(self, name: str, offers_best: bool) -> bool:
        """Ask for consent, unless there is nothing to download."""
        if name == BEST:
            what = f"its larger model, best ({choice.best_download()})"
        else:
            async with worker("size", name) as messages:
                megabytes = (await anext(messages))["megabytes"]
            if not megabytes:
                return True
            what = f"its model, {find_model(name)} ({megabytes:,} MB)"
        question = f"defscribe needs to download {what}, from huggingface.co. {_PRIVACY}"
        if offers_best and not choice.is_ready(BEST):
            question += f" You can then add a larger model, best ({choice.best_download()})."
        return await self._client.agrees(question, "Download")

    def _start_offer(self, device: str) -> None:
        """Offer `best` in a task of its own, so that no request waits for the answer."""
        is_open = self._offer is not None and not self._offer.done()
        if not is_open and not choice.is_ready(BEST):
            self._offer = asyncio.create_task(self._offer_best(device))

    async def _offer_best(self, device: str) -> None:
        question = (
            f"defscribe can add a larger model, best, from huggingface.co "
            f"({choice.best_download()}). It is slower and takes more memory. If it is quick "
            "enough on this machine, it writes the docstrings."
        )
        if not await self._client.agrees(question, "Add best"):
            return
        # The standard model comes first: the user is waiting for it.
        if self._attempts:
            await asyncio.wait(self._attempts.values())
        try:
            await self.ready(BEST, asked=True, consented=True, device=device)
        except NotInstalledError:
            return  # The user cancelled it.
        except DefscribeError as error:
            self._client.tell(f"the larger model could not be set up: {error}")
            return
        outcome = f"{choice.describe_best()}; {choice.explain_choice(AUTO_MODEL)}"
        self._client.tell(outcome, types.MessageType.Info)


def _mark_error_as_seen(task: asyncio.Task[None]) -> None:
    """Keep asyncio from logging the error of a set-up that no request waits for any more."""
    if not task.cancelled():
        task.exception()
