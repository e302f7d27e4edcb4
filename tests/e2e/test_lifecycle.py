"""The server's start and end as the protocol's specification has them, and the process's pipes."""

import asyncio
import subprocess
import sys

import pytest

from editor import Editor, ResponseError
from support import AREA, COMMAND, TOP, defscribe, until

HOVER = {"textDocument": {"uri": "file:///a.py"}, "position": TOP}


async def test_a_request_before_initialize_is_refused_and_exit_without_shutdown_is_a_failure(
    tmp_path,
):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(COMMAND, "serve", cwd=tmp_path, **pipes)
    editor = Editor(process, "utf-16")
    with pytest.raises(ResponseError, match="-32002"):
        await editor.request("textDocument/hover", HOVER)
    editor.notify("exit", None)
    assert await asyncio.wait_for(process.wait(), 30) == 1


async def test_a_request_after_shutdown_is_refused(editor):
    await editor.request("shutdown", None)
    with pytest.raises(ResponseError, match="-32600"):
        await editor.request("textDocument/hover", HOVER)
    editor.notify("exit", None)
    assert await asyncio.wait_for(editor.process.wait(), 30) == 0


async def test_an_empty_change_gives_the_document_its_version(editor, uri):
    editor.open(uri, AREA)
    editor.touch(uri)
    assert await editor.act(uri, TOP, "refactor.rewrite.docstring")


async def test_the_status_recovers_when_a_bad_setting_is_removed(start, uri):
    able = {"experimental": {"defscribe": {"status": True}}, "workspace": {"configuration": True}}
    editor = await start(capabilities=able)
    editor.open(uri, AREA)

    def last_state():
        return [each["state"] for each in editor.sent("defscribe/status")][-1:]

    editor.settings = {"lineLength": 20}
    editor.configure()
    await until(lambda: last_state() == ["error"])
    editor.settings = {}
    editor.configure()
    await until(lambda: last_state() == ["idle"])


def test_a_library_that_reads_standard_input_finds_it_empty():
    program = (
        "import os; from defscribe.lsp.stdio import private_stdin\n"
        "ours = private_stdin(); print(os.read(0, 9), ours.read())"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=b"hi", capture_output=True, check=True
    )
    assert done.stdout.split() == [b"b''", b"b'hi'"]


def test_piped_output_is_utf_8_under_any_code_page(tmp_path):
    (tmp_path / "m.py").write_text("def 面积(width):\n    return width\n", "utf-8")
    done = defscribe("search", "width", cwd=tmp_path, PYTHONIOENCODING="cp1252")
    assert (done.returncode, "面积" in done.stdout) == (0, True)
