import asyncio
from contextlib import closing

import pytest

from defscribe.errors import CancelledError
from defscribe.lsp import generation
from defscribe.models.runtime.runner import Role
from defscribe.models.runtime.scheduler import Priority
from defscribe.settings import Settings
from support import AREA, TOP, until

STATUS = {"experimental": {"defscribe": {"status": True}}}


def states(editor):
    return [each["state"] for each in editor.sent("defscribe/status")]


async def test_a_rest_prepares_the_hover_the_completion_and_the_edit(start, uri):
    editor = await start(options={"prefetch": True}, capabilities=STATUS)
    editor.open(uri, f"{AREA}\n\nx = 1\n")
    await editor.actions(uri, {"line": 3, "character": 0})
    await until(lambda: "ready" in states(editor))
    hover = await editor.request("textDocument/hover", editor.at(uri, 5))
    summary = hover["contents"]["value"].splitlines()[1]

    end = AREA.index("\n")
    editor.replace(uri, end, end, '\n    """')
    [item] = (await editor.request("textDocument/completion", editor.at(uri, end + 8)))["items"]
    editor.replace(uri, end, end + 8, "")
    assert await editor.act(uri, TOP, "refactor.rewrite.docstring")
    assert item["textEdit"]["newText"] in editor.texts[uri]
    assert summary in editor.texts[uri]
    assert "working" not in states(editor)


async def test_a_hover_is_answered_while_a_docstring_is_being_prepared(start, uri):
    editor = await start(options={"prefetch": True}, capabilities=STATUS)
    for number, asked in enumerate((5, len(AREA) + 5)):
        editor.open(uri, AREA.replace("area", f"a{number}") + "\n\n" + AREA)
        editor.received.clear()
        await editor.actions(uri, TOP)
        await until(lambda: states(editor))
        assert await editor.request("textDocument/hover", editor.at(uri, asked))


@pytest.mark.parametrize("options", [{"prefetch": False}, {"prefetch": True, "model": "a/b"}])
async def test_a_rest_starts_no_download_and_can_be_switched_off(start, uri, options):
    editor = await start(options=options, capabilities=STATUS)
    editor.open(uri, AREA)
    await editor.actions(uri, TOP)
    await asyncio.sleep(1.5)
    assert (states(editor), editor.sent("window/showMessageRequest")) == ([], [])


class Listener:
    def __init__(self):
        self.states = []

    def status(self, state, *_):
        self.states.append(state)


@pytest.fixture
def client():
    return Listener()


@pytest.fixture
async def model(client, model_folder):
    with closing(generation.Generation(client)) as model:
        yield model


class Work:
    """Work that logs what happens to it, and goes on until it is allowed to finish."""

    def __init__(self, name, log, may_finish=False):
        self.name, self.log, self.may_finish = name, log, may_finish
        self.engine = None

    def __call__(self, engine):
        self.engine = engine
        self.log.append(f"{self.name} starts")
        while not self.may_finish:
            if engine.interrupt.wait(0.002):
                self.log.append(f"{self.name} is interrupted")
                raise CancelledError
        self.log.append(f"{self.name} ends")
        return (self.name,)


def ask(model, content, priority, work):
    return asyncio.create_task(model.remember(content, Settings(), priority, work))


async def test_a_request_for_another_docstring_goes_ahead_of_the_prefetch(model):
    log = []
    prefetch = Work("prefetch", log)
    prefetched = ask(model, "near the cursor", Priority.AHEAD, prefetch)
    await until(lambda: log)
    hovered = ask(model, "under the mouse", Priority.OFFERED, Work("hover", log, may_finish=True))
    await until(hovered.done)
    prefetch.may_finish = True
    assert (await hovered, await prefetched) == (("hover",), ("prefetch",))
    assert log == [
        "prefetch starts",
        "prefetch is interrupted",
        "hover starts",
        "hover ends",
        "prefetch starts",
        "prefetch ends",
    ]


async def test_a_request_for_the_same_docstring_takes_the_prefetch_over(model):
    log = []
    prefetch = Work("prefetch", log)
    prefetched = ask(model, "near the cursor", Priority.AHEAD, prefetch)
    await until(lambda: log)
    assert prefetch.engine.low_priority.is_set()
    hovered = ask(model, "near the cursor", Priority.OFFERED, Work("hover", log, may_finish=True))
    await until(lambda: not prefetch.engine.low_priority.is_set())
    prefetch.may_finish = True
    assert await hovered == await prefetched == ("prefetch",)
    assert log == ["prefetch starts", "prefetch ends"]


async def test_an_idle_model_is_unloaded_and_the_memory_of_docstrings_is_bounded(
    model, client, monkeypatch
):
    monkeypatch.setattr(generation, "UNLOAD_AFTER_SECONDS", 0.05)
    monkeypatch.setattr(generation, "REMEMBERED_DOCSTRINGS", 2)
    settings = Settings()
    for content in "abac":
        await model.remember(content, settings, Priority.ASKED, lambda _: ("text",))
    assert [bool(model.recall(content, settings)) for content in "abc"] == [True, False, True]
    await until(lambda: client.states[-2:] == ["ready", "idle"])
    assert await model.run(settings, Priority.ASKED, lambda engine: engine.device)
    assert client.states[-2:] == ["loading", "ready"]


async def test_work_on_docstrings_does_not_keep_the_model_for_bodies_loaded(model, monkeypatch):
    monkeypatch.setattr(generation, "UNLOAD_AFTER_SECONDS", 0.5)
    await model.run(Settings(), Priority.ASKED, bool, Role.BODIES)
    assert model._runner.engine(Role.BODIES)
    async with asyncio.timeout(60):
        while model._runner.engine(Role.BODIES):
            await model.run(Settings(), Priority.ASKED, bool)
            await asyncio.sleep(0.01)
    assert model._runner.engine(Role.DOCSTRINGS)
