"""Measure line completion through the server: how good it is, and how quick."""

import asyncio
import random
import time
from itertools import groupby
from pathlib import Path

from model_export.bench.editor import Editor, start_editor
from model_export.bench.timing import percentile, time_command
from model_export.bench.workspace import copied
from model_export.lines.cursors import Place, name_places, sample_places
from model_export.lines.evaluate import FILES_A_PACKAGE, quality, source_files

_LINES = 5000
_JUMPS = 40
_SETTLING_SECONDS = 0.25


async def bench_lines(packages: list[Path], each: int, seed: int) -> None:
    """Print the figures. A file is taken out of the workspace before its cursors are tried."""
    results: list[tuple[Place, str]] = []
    largest = max(packages, key=lambda package: sum(map(len, source_files(package).values())))
    for package in packages:
        files = source_files(package)
        with copied([package]) as workspace:
            root = workspace / package.name
            async with start_editor(root, {"prefetch": False}) as editor:
                places = sample_places(files, FILES_A_PACKAGE, each, seed)
                for path, some in groupby(places, lambda place: place.path):
                    results += await _unseen(editor, root / path, list(some))
                if package == largest:
                    await _time_typing(editor, root, "\n".join(files.values()), seed)
    print(quality(results))


async def _unseen(editor: Editor, path: Path, places: list[Place]) -> list[tuple[Place, str]]:
    saved, uri, results = path.read_bytes(), path.as_uri(), []
    path.unlink()
    await _report(editor, uri, 3)
    editor.open(uri, "")
    await asyncio.sleep(_SETTLING_SECONDS)
    for place in places:
        editor.replace(uri, 0, len(editor.texts[uri]), place.text[: place.offset])
        results.append((place, await editor.ghost_text(uri, place.offset)))
    editor.close(uri)
    path.write_bytes(saved)
    await _report(editor, uri, 1)
    return results


async def _report(editor: Editor, uri: str, change: int) -> None:
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": uri, "type": change}]})
    await editor.request("defscribe/search", {"query": ""})  # Waits for the index.


async def _time_typing(editor: Editor, root: Path, source: str, seed: int) -> None:
    """Jump about a long file, and at each place take the line's rest out and type it again."""
    text, uri = "\n".join(source.split("\n")[:_LINES]), (root / "long.py").as_uri()
    while any(each["kind"] != "end" for each in editor.progress("Indexing")[-1:]):
        await asyncio.sleep(0.2)
    editor.open(uri, text)
    await asyncio.sleep(1)
    times: dict[str, list[float]] = {"after a jump": [], "a keystroke": [], "listing ways": []}
    for place in random.Random(seed).sample(name_places("", text), _JUMPS):
        editor.replace(uri, place.offset, place.offset + len(place.rest), "")
        for count, character in enumerate(place.rest[:12]):
            at, start = editor.at(uri, place.offset + count), time.perf_counter()
            await editor.ghost_text(uri, place.offset + count)
            times["a keystroke" if count else "after a jump"].append(time.perf_counter() - start)
            if count == 2:
                start = time.perf_counter()
                await editor.actions(uri, at["position"], ["refactor.rewrite.line"])
                times["listing ways"].append(time.perf_counter() - start)
            editor.replace(uri, place.offset + count, place.offset + count, character)
        editor.replace(uri, place.offset + count + 1, place.offset + count + 1, place.rest[12:])
    for label, some in times.items():
        median, slow = (1000 * percentile(some, rank) for rank in (50, 95))
        print(f"{label}, {_LINES:,} lines: median {median:.0f} ms, p95 {slow:.0f} ms")
    (root / "long.py").write_text(text, "utf-8")
    time_command(root, "complete", f"long.py:{at['position']['line'] + 1}:200", "--no-index")
