"""The `soak` command: a long run of mixed requests, and inputs of growing size."""

import asyncio
import random
import resource
import time
from contextlib import suppress
from pathlib import Path

import psutil

from defscribe.syntax.module import Module
from model_export.bench.editor import Editor, ResponseError, start_editor
from model_export.bench.shapes import SHAPES
from model_export.bench.timing import percentile, run_command
from model_export.bench.workspace import copied
from model_export.lines.evaluate import source_files

_TYPED = ["x", "x", "self.", " ", "(", ")", '"""', "\n", "\n    ", "é", "🎈", "def f(a):", "\f"]
_SHARES = {"actions": 45, "line": 30, "hover": 12, "command": 6, "search": 5, "reopen": 2}
_AWAITED_SHARE = 0.01
_OPEN_FILES = 4
_REPORTS = 10
_MEMORY_CAP = 2**31


async def soak(package: Path, requests: int, size: int, seed: int) -> None:
    """Print the server's memory and the menus' speed along the way, and how work grows."""
    with copied([package]) as root:
        if requests:
            run_command(root, "index")
            await _mix(root, source_files(root / package.name), requests, random.Random(seed))
        if size:
            _grow(root, size)


async def _mix(root: Path, files: dict[str, str], requests: int, chance: random.Random) -> None:
    texts = [text for text in files.values() if Module(text).functions]
    uris = [(root / f"open{number}.py").as_uri() for number in range(_OPEN_FILES)]
    async with start_editor(root) as editor:
        for uri in uris:
            editor.open(uri, chance.choice(texts))
        menus: list[float] = []
        print("requests  memory MB  menus, median and p95 ms")
        for done in range(1, requests + 1):
            [kind], uri = chance.choices(list(_SHARES), list(_SHARES.values())), chance.choice(uris)
            if kind == "reopen":
                editor.close(uri)
                editor.open(uri, chance.choice(texts))
            taken = await _one_request(editor, uri, kind, chance)
            menus += [1000 * taken] * (kind == "actions")
            if done % max(requests // _REPORTS, 1) == 0 and menus:
                # Any job has ended when this one has, and the model is loaded.
                await editor.request("workspace/executeCommand", {"command": "defscribe.setup"})
                memory = psutil.Process(editor.process.pid).memory_info().rss / 1e6
                speed = f"{percentile(menus, 50):6.1f} {percentile(menus, 95):6.1f}"
                print(f"{done:8,} {memory:10.0f} {speed}", flush=True)
                menus.clear()
                editor.received.clear()


async def _one_request(editor: Editor, uri: str, kind: str, chance: random.Random) -> float:
    """Type something and ask for something. What needs the large model is mostly cancelled."""
    offset, typed = chance.randrange(len(editor.texts[uri]) + 1), chance.choice(_TYPED)
    editor.replace(uri, offset, offset, typed)
    at = editor.at(uri, offset + len(typed))
    if kind == "hover":
        at = editor.at(uri, editor.texts[uri].rfind("def ", 0, offset) + 5)
    span = {"start": at["position"], "end": at["position"]}
    place = {"uri": uri, "position": at["position"]}
    name = chance.choice(["defscribe.writeDocstring", "defscribe.writeBody"])
    method, params = {
        "actions": (
            "textDocument/codeAction",
            at | {"range": span, "context": {"diagnostics": [], "triggerKind": 2}},
        ),
        "hover": ("textDocument/hover", at),
        "command": ("workspace/executeCommand", {"command": name, "arguments": [place]}),
        "search": ("defscribe/search", {"query": editor.texts[uri][offset:][:30]}),
    }.get(kind, ("textDocument/inlineCompletion", at | {"context": {"triggerKind": 2}}))
    start = time.perf_counter()
    number, result = editor.send(method, params)
    is_awaited = kind in ("actions", "search") or chance.random() < _AWAITED_SHARE
    if not (await asyncio.wait([result], timeout=120 if is_awaited else 0.04))[0]:
        editor.notify("$/cancelRequest", {"id": number})
    try:
        await asyncio.wait_for(result, 120)
    except ResponseError as error:
        if "-32800" not in str(error):
            raise
    taken = time.perf_counter() - start
    if chance.random() < 0.9 and editor.texts[uri].startswith(typed, offset):
        editor.replace(uri, offset, offset + len(typed), "")
    return taken


def _grow(root: Path, size: int) -> None:
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_CAP, _MEMORY_CAP))
    (folder := root / "shapes").mkdir()
    print(f"\n{'doc --check':22} {size // 10:11,} {size:11,} characters, beyond the start-up")
    (folder / "m.py").write_text("")
    start_up = min(run_command(folder, "doc", "--check", "m.py").seconds for _ in range(3))
    for name, shape in SHAPES.items():
        times = []
        for characters in (size // 10, size):
            (folder / "m.py").write_text(shape(characters))
            times.append(run_command(folder, "doc", "--check", "m.py").seconds - start_up)
        print(f"{name:22} {times[0]:9.2f} s {times[1]:9.2f} s", flush=True)
