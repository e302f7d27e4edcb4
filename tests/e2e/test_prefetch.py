import asyncio

import pytest

from defscribe.lsp import generation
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


async def test_a_request_takes_over_the_docstring_under_way_or_goes_ahead_of_it(start, uri):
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


async def test_an_idle_model_is_unloaded_and_the_memory_of_docstrings_is_bounded(
    model_folder, monkeypatch
):
    monkeypatch.setattr(generation, "UNLOAD_AFTER_SECONDS", 0.05)
    monkeypatch.setattr(generation, "REMEMBERED_DOCSTRINGS", 2)
    model, settings = generation.Generation(client := Listener()), Settings()
    try:
        for content in "abac":
            await model.remember(content, settings, Priority.ASKED, lambda _: ("text",))
        assert [bool(model.recall(content, settings)) for content in "abc"] == [True, False, True]
        await until(lambda: client.states[-2:] == ["ready", "idle"])
        assert await model.run(settings, Priority.ASKED, lambda engine: engine.device)
        assert client.states[-2:] == ["loading", "ready"]
    finally:
        model.close()
