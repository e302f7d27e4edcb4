"""The `soak` command: a long run of mixed requests, and inputs of growing size."""

import asyncio
import random
import resource
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
from pygls.exceptions import JsonRpcRequestCancelled

from defscribe.syntax.module import Module
from model_export.bench.editor import Editor, Json, start_editor
from model_export.bench.shapes import SHAPES
from model_export.bench.timing import percentile, run_command
from model_export.bench.workspace import temporary_workspace
from model_export.lines.evaluate import source_files

_TYPED = ["x", "x", "self.", " ", "(", ")", '"""', "\n", "\n    ", "é", "🎈", "def f(a):", "\f"]
_SHARES = {"actions": 45, "line": 30, "hover": 12, "command": 6, "search": 5, "reopen": 2}
_AWAITED_SHARE = 0.01
_OPEN_FILES = 4
_REPORTS = 10
_MEMORY_CAP = 2**31


async def soak(package: Path, requests: int, size: int, seed: int) -> None:
    """Print the server's memory and the menus' speed along the way, and how work grows."""
    with temporary_workspace([package]) as root:
        if requests:
            run_command(root, "index")
            await _send_mixed_requests(
                root, source_files(root / package.name), requests, random.Random(seed)
            )
        if size:
            _time_growing_inputs(root, size)


async def _send_mixed_requests(
    root: Path, files: dict[str, str], requests: int, rng: random.Random
) -> None:
    texts = [text for text in files.values() if Module(text).functions]
    uris = [(root / f"open{number}.py").as_uri() for number in range(_OPEN_FILES)]
    async with start_editor(root) as editor:
        for uri in uris:
            editor.open(uri, rng.choice(texts))
        menus: list[float] = []
        print("requests  memory MB  menus, median and p95 ms")
        for done in range(1, requests + 1):
            [kind] = rng.choices(list(_SHARES), list(_SHARES.values()))
            uri = rng.choice(uris)
            if kind == "reopen":
                editor.close(uri)
                editor.open(uri, rng.choice(texts))
            taken = await _one_request(editor, uri, kind, rng)
            if kind == "actions":
                menus.append(1000 * taken)
            if done % max(requests // _REPORTS, 1) == 0 and menus:
                # Any job has ended when this one has, and the model is loaded.
                await editor.request("workspace/executeCommand", {"command": "defscribe.setup"})
                memory = psutil.Process(editor.process.pid).memory_info().rss / 1e6
                speed = f"{percentile(menus, 50):6.1f} {percentile(menus, 95):6.1f}"
                print(f"{done:8,} {memory:10.0f} {speed}", flush=True)
                menus.clear()


async def _one_request(editor: Editor, uri: str, kind: str, rng: random.Random) -> float:
    """Type something and ask for something. What needs the large model is mostly cancelled."""
    offset, typed = rng.randrange(len(editor.texts[uri]) + 1), rng.choice(_TYPED)
    editor.replace(uri, offset, offset, typed)
    method, params = _request_of(kind, editor, uri, offset, typed, rng)
    request_id = str(uuid.uuid4())
    start = time.perf_counter()
    request = asyncio.create_task(editor.request(method, params, request_id))
    is_awaited = kind in ("actions", "search") or rng.random() < _AWAITED_SHARE
    await asyncio.wait([request], timeout=120 if is_awaited else 0.04)
    if not request.done():
        editor.notify("$/cancelRequest", {"id": request_id})
    with suppress(JsonRpcRequestCancelled):
        await asyncio.wait_for(request, 120)
    taken = time.perf_counter() - start
    if rng.random() < 0.9 and editor.texts[uri].startswith(typed, offset):
        editor.replace(uri, offset, offset + len(typed), "")
    return taken


def _request_of(
    kind: str, editor: Editor, uri: str, offset: int, typed: str, rng: random.Random
) -> tuple[str, Json]:
    """Return the method and parameters of a request that follows some typing at an offset."""
    text = editor.texts[uri]
    at = editor.at(uri, offset + len(typed))
    if kind == "actions":
        span = {"start": at["position"], "end": at["position"]}
        context = {"diagnostics": [], "triggerKind": 2}
        return "textDocument/codeAction", at | {"range": span, "context": context}
    if kind == "hover":
        return "textDocument/hover", editor.at(uri, text.rfind("def ", 0, offset) + 5)
    if kind == "command":
        name = rng.choice(["defscribe.writeDocstring", "defscribe.writeBody"])
        place = {"uri": uri, "position": at["position"]}
        return "workspace/executeCommand", {"command": name, "arguments": [place]}
    if kind == "search":
        return "defscribe/search", {"query": text[offset:][:30]}
    return "textDocument/inlineCompletion", at | {"context": {"triggerKind": 2}}


def _time_growing_inputs(root: Path, size: int) -> None:
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_CAP, _MEMORY_CAP))
    folder = root / "shapes"
    folder.mkdir()
    print(f"\n{'doc --check':22} {size // 10:11,} {size:11,} characters, beyond the start-up")
    (folder / "m.py").write_text("")
    start_up = min(run_command(folder, "doc", "--check", "m.py").seconds for _ in range(3))
    for name, shape in SHAPES.items():
        times = []
        for characters in (size // 10, size):
            (folder / "m.py").write_text(shape(characters))
            times.append(run_command(folder, "doc", "--check", "m.py").seconds - start_up)
        print(f"{name:22} {times[0]:9.2f} s {times[1]:9.2f} s", flush=True)
