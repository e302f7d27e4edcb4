"""What the user does while the model works: no stale, doubled or cancelled edit may land."""

import asyncio
import time

import pytest

from defscribe.lsp.index import Index
from editor import ResponseError
from support import AREA, TOP, messages, until


def command(uri, name="writeDocstring", argument=None):
    return {
        "command": f"defscribe.{name}",
        "arguments": [argument or {"uri": uri, "position": TOP}],
    }


@pytest.mark.parametrize("name", ["writeDocstring", "documentFile"])
async def test_closing_or_renaming_stops_the_edit(editor, uri, name):
    editor.open("untitled:old", AREA)
    _, result = editor.send("workspace/executeCommand", command("untitled:old", name))
    await until(lambda: editor.sent("$/progress"))
    editor.close("untitled:old")
    editor.open(uri, AREA)
    assert await result is False
    assert "nothing was written" in messages(editor)
    assert not editor.sent("workspace/applyEdit")


@pytest.mark.parametrize("text", [AREA, AREA * 2], ids=["alone", "with a namesake"])
async def test_a_doubled_command_edits_once(editor, uri, text):
    editor.open(uri, text)
    both = [editor.request("workspace/executeCommand", command(uri)) for _ in range(2)]
    assert sorted(await asyncio.gather(*both)) == [False, True]
    assert editor.texts[uri].count('"""') == 2
    assert editor.texts[uri].endswith(text.partition("\n")[2])


async def test_a_cancel_at_any_stage_leaves_the_text_alone(start, uri):
    editor = await start(
        capabilities={
            "workspace": {"configuration": True},
            "experimental": {"defscribe": {"status": True}},
        }
    )

    def is_in(state):
        return lambda: [each["state"] for each in editor.sent("defscribe/status")][-1:] == [state]

    editor.open(uri, AREA)
    for stage in (
        lambda: True,
        lambda: editor.sent("window/workDoneProgress/create"),
        is_in("loading"),
        lambda: editor.sent("$/progress"),
        is_in("working"),
    ):
        editor.received.clear()
        number, result = editor.send("workspace/executeCommand", command(uri))
        await until(stage)
        editor.notify("$/cancelRequest", {"id": number})
        with pytest.raises(ResponseError, match="-32800"):
            await result
        if is_in("idle")():
            await editor.request("workspace/executeCommand", {"command": "defscribe.setup"})
        assert editor.texts[uri] == AREA
        kinds = [each["kind"] for each in editor.progress("Write")]
        assert kinds.count("begin") == kinds.count("end")
    assert await editor.request("workspace/executeCommand", command(uri))
    assert editor.texts[uri].count('"""') == 2


@pytest.mark.parametrize("turns", range(1, 4))
async def test_a_cancel_is_not_lost_as_the_wait_for_the_index_ends(turns):
    index = Index(None)
    index._scanned_at = time.monotonic()
    request = asyncio.create_task(index.searchable(60))
    await asyncio.sleep(0)
    index._searchable.set()
    for _ in range(turns - 1):
        await asyncio.sleep(0)
    was_cancelled = request.cancel()
    await asyncio.wait([request])
    assert request.cancelled() == was_cancelled


async def test_a_completion_for_an_older_text_is_not_offered(editor, uri):
    editor.open(uri, text := AREA.replace("\n", '\n    """\n', 1))
    offset = text.index('"""') + 3
    _, result = editor.send("textDocument/completion", editor.at(uri, offset))
    editor.replace(uri, offset, offset, "My")
    assert (await result)["items"] == []


async def test_a_malformed_request_is_answered(editor):
    with pytest.raises(ResponseError, match="-32602"):
        await editor.request("textDocument/hover", {"position": "nowhere"})
