import ast
import asyncio
import json
import shutil

import pytest

from support import PROJECT, defscribe, write_files

WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
RETRY = "where do we retry failed uploads?"


@pytest.fixture(autouse=True)
def project(tmp_path):
    write_files(tmp_path, PROJECT)


async def search(editor, query, limit=50):
    return await editor.request("defscribe/search", {"query": query, "limit": limit})


async def until_first(editor, query, name, path):
    async with asyncio.timeout(60):
        while True:
            # Between a deletion and the scan that follows it, the index may be empty.
            hits = await search(editor, query, 1)
            if [(hit["name"], hit["location"]["uri"]) for hit in hits] == [(name, path.as_uri())]:
                return
            await asyncio.sleep(0.05)


def report(editor, *paths):
    changes = [{"uri": path.as_uri(), "type": 1 if path.exists() else 3} for path in paths]
    editor.notify("workspace/didChangeWatchedFiles", {"changes": changes})


def test_on_the_command_line(tmp_path):
    assert (
        defscribe("search", RETRY, "--top", 1, cwd=tmp_path).stdout == "shop/net.py:1: send_again\n"
    )
    assert "4 definitions" in defscribe("index", "--root", tmp_path).stdout
    hits = json.loads(defscribe("search", "start of a sentence", "--json", cwd=tmp_path).stdout)
    assert (hits[0]["name"], hits[0]["path"], len(hits)) == ("first_word", "shop/text.py", 4)
    assert defscribe("search", "", "--json", cwd=tmp_path).stdout == "[]\n"


async def test_a_question_finds_its_function(editor, tmp_path):
    hits = await search(editor, RETRY)
    span = {"start": {"line": 0, "character": 4}, "end": {"line": 0, "character": 14}}
    assert hits[0]["location"] == {"uri": (tmp_path / "shop/net.py").as_uri(), "range": span}
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert {hit["name"] for hit in hits} == {"send_again", "Link", "Link.close", "first_word"}
    assert await search(editor, '"* OR') != await search(editor, "") == []


async def test_unsaved_text_counts_until_it_is_closed(editor, tmp_path):
    uri = (tmp_path / "shop/net.py").as_uri()
    editor.open(uri, "def bake_bread(flour): pass\n")
    assert {hit["name"] for hit in await search(editor, "bake")} == {"bake_bread", "first_word"}
    editor.close(uri)
    assert (await search(editor, RETRY))[0]["name"] == "send_again"


async def test_saves_renames_and_deletions_are_followed_in_two_windows(start, tmp_path):
    editor, other = [await start(capabilities=WATCHING) for _ in range(2)]
    assert await search(editor, RETRY)
    assert await search(other, RETRY)
    assert editor.sent("client/registerCapability")
    (new := tmp_path / "shop/oven.py").write_text("def bake_bread(flour): pass\n")
    editor.notify("textDocument/didSave", {"textDocument": {"uri": new.as_uri()}})
    await until_first(other, "bake bread", "bake_bread", new)

    report(editor, tmp_path / "shop", (tmp_path / "shop").rename(tmp_path / "store"))
    await until_first(editor, RETRY, "send_again", tmp_path / "store/net.py")

    many = write_files(tmp_path / "many", {f"m{n}.py": f"def peel_{n}(): pass" for n in range(40)})
    shutil.rmtree(tmp_path / "store")
    report(editor, tmp_path / "store", many)
    await until_first(editor, "peel 17", "peel_17", many / "m17.py")
    assert len(await search(editor, RETRY)) == 40


async def test_the_index_can_be_switched_off(start, tmp_path):
    editor = await start(
        options={"index": False}, environment={"DEFSCRIBE_CACHE": str(tmp_path / ".c")}
    )
    assert await search(editor, RETRY) == []
    assert not (tmp_path / ".c").exists()
    editor.notify("workspace/didChangeConfiguration", {"settings": {"index": True}})
    async with asyncio.timeout(60):
        while not await search(editor, RETRY):
            await asyncio.sleep(0.05)


async def test_a_docstring_follows_the_projects_style_and_words(editor, uri):
    await search(editor, RETRY)
    editor.open(uri, "def last_word(text):\n    return text.split()[-1]\n")
    await editor.act(uri, editor.position(uri, 0), "refactor.rewrite.docstring")
    docstring = ast.get_docstring(ast.parse(editor.texts[uri]).body[0])
    assert docstring.startswith("Return the last word of a text.\n\nParameters\n----------\ntext\n")


async def test_hover_follows_an_import_without_running_it(editor, tmp_path, uri):
    await search(editor, RETRY)
    editor.open(uri, text := "from shop import send_again, text\nsend_again(text.first_word(x))\n")
    undocumented, documented = [
        await editor.request("textDocument/hover", editor.at(uri, text.rindex(name)))
        for name in ("send_again", "first_word")
    ]
    assert "attempts" in undocumented["contents"]["value"]
    assert documented is None
    assert not (tmp_path / "imported").exists()
