"""Opening a repository runs none of it, fetches nothing, and logs none of its text."""

import asyncio
import pickle

from support import AREA, TOP, messages, write_files

SECRET = "hush_hush"
# Each Python process of the server's reports these events, into a file.
WATCHER = """\
import os, sys
def watch(event, arguments):
    is_ours = event == "exec" and getattr(arguments[0], "co_filename", "").startswith({root!r})
    if is_ours or event in ("socket.connect", "socket.getaddrinfo", "pickle.find_class"):
        os.write(report, (event + "\\n").encode())
report = os.open({report!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
os.write(report, b"started\\n")
sys.addaudithook(watch)
"""


async def test_a_repository_stays_data(start, tmp_path, tmp_path_factory, uri, capfd):
    names = "sitecustomize numpy json math pygls defscribe conftest setup helper"
    write_files(tmp_path, {f"{name}.py": "def assist(): return 1\n" for name in names.split()})
    write_files(tmp_path, {"pyproject.toml": "[tool.defscribe]\nmodel = 'someone/theirs'\n"})
    (tmp_path / "model.bin").write_bytes(pickle.dumps(print))
    outside = tmp_path_factory.mktemp("watcher")
    watcher = WATCHER.format(root=str(tmp_path), report=str(outside / "report"))
    write_files(outside, {"sitecustomize.py": watcher})

    editor = await start(environment={"PYTHONPATH": str(outside)}, options={"prefetch": True})
    text = f"{AREA}def {SECRET}(radius):\n    '\\d'\nimport helper\nhelper.assist()\n{SECRET}("
    editor.open(uri, text)
    # Search goes first, since it waits for the index, which a hover does only briefly.
    assert await editor.request("defscribe/search", {"query": SECRET})
    assert await editor.request("textDocument/hover", editor.at(uri, text.index("assist")))
    await editor.ghost_text(uri, len(text))
    await editor.act(uri, {"line": 2, "character": 0}, "refactor.rewrite.body")
    assert await editor.act(uri, TOP, "refactor.rewrite.docstring")
    _, malformed = editor.send(
        "textDocument/hover", {"textDocument": {"uri": uri}, "position": SECRET}
    )
    await asyncio.wait([malformed])
    assert malformed.exception()
    await editor.actions(uri, TOP)  # The fault is logged after it is answered.

    assert (outside / "report").read_text().split() == ["started"] * 2
    assert not editor.sent("window/showMessageRequest")
    assert "someone" not in messages(editor)
    log = capfd.readouterr().err
    assert ("internal error" in log, SECRET in log, "width" in log) == (True, False, False)
