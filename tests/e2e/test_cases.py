"""Inputs on which other docstring tools were reported to fail, through both interfaces."""

import ast
import inspect
import itertools
import re

import pytest

from defscribe.syntax.compiling import parse_python
from support import CASES, defscribe

CURSORS = {"cursor-after-last-line": (2, 0), "cursor-past-line-end": (0, 200)}


def check(case, after):
    before = case["source"]
    start = list(re.finditer(rf"def {case['function']}\b", after))[-1].start()
    found = re.compile(r'(\r?\n[ \t]+)(r?"""(?:\\.|[^\\])*?""")', re.DOTALL).search(after, start)
    head, tail = after[: found.start()], after[found.end() :]
    assert before in (head + tail, f"{head} {tail.removeprefix(found[1])}")
    assert ("\r" in before) == (after.count("\r\n") == after.count("\n"))
    if case["valid_py311"]:
        tree = parse_python(after)
        named = [n for n in ast.walk(tree) if getattr(n, "name", "") == case["function"]]
        assert isinstance(named[-1].body.pop(0).value.value, str)
        assert ast.dump(tree) == ast.dump(parse_python(before))

    summary, *blocks = inspect.cleandoc(ast.literal_eval(found[2]).replace("\t", "    ")).split(
        "\n\n"
    )
    sections = dict(block.split(":\n", 1) for block in blocks)
    entries = {key: re.findall(r"(?m)^    ([^\s:]+)", text) for key, text in sections.items()}
    assert len(summary.split()) > 1
    assert entries.get("Args", []) == case["params"]
    assert entries.get("Raises", []) == case["raises"]
    assert ("Returns" in sections, "Yields" in sections) == (case["returns"], case["yields"])


@pytest.fixture(scope="module")
def written(tmp_path_factory, model_folder):
    folder = tmp_path_factory.mktemp("cases")
    for case in CASES:
        (folder / f"{case['id']}.py").write_bytes(case["source"].encode(case["encoding"]))
    targets = [f"{case['id']}.py::{case['function']}" for case in CASES]
    done = defscribe("doc", "--write", *targets, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_on_the_command_line(written, case):
    check(case, (written / f"{case['id']}.py").read_bytes().decode(case["encoding"]))


async def test_in_the_editor(start):
    editors = {encoding: await start(encoding=encoding) for encoding in ("utf-8", "utf-16")}
    for case, encoding in itertools.product(CASES, editors):
        if encoding == "utf-8" and case["source"].isascii():
            continue
        editor, uri = editors[encoding], f"untitled:{case['id']}"
        editor.open(uri, case["source"])
        position = editor.position(uri, case["source"].rindex(f"def {case['function']}"))
        if case["id"] in CURSORS:
            position = dict(zip(("line", "character"), CURSORS[case["id"]], strict=True))
        assert await editor.act(uri, position, "refactor.rewrite.docstring"), case["id"]
        check(case, editor.texts[uri])
