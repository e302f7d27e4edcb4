"""Measure line completion through the server: how good it is, and how quick."""

import asyncio
import random
import time
from itertools import groupby
from pathlib import Path

from model_export.bench.editor import Editor, start_editor
from model_export.bench.timing import percentile, time_command
from model_export.bench.workspace import temporary_workspace
from model_export.lines.cursors import Place, name_places, sample_places
from model_export.lines.evaluate import FILES_A_PACKAGE, quality, source_files

_LINES = 5000
_JUMPS = 40
_TYPED_CHARACTERS = 12
_SETTLING_SECONDS = 0.25
_CREATED, _DELETED = 1, 3


async def bench_lines(packages: list[Path], each: int, seed: int) -> None:
    """Print the figures. A file is taken out of the workspace before its cursors are tried."""
    results: list[tuple[Place, str]] = []
    largest = max(packages, key=lambda package: sum(map(len, source_files(package).values())))
    for package in packages:
        files = source_files(package)
        with temporary_workspace([package]) as workspace:
            root = workspace / package.name
            async with start_editor(root, {"prefetch": False}) as editor:
                places = sample_places(files, FILES_A_PACKAGE, each, seed)
                for path, some in groupby(places, lambda place: place.path):
                    results += await _suggest_in_unindexed_file(editor, root / path, list(some))
                if package == largest:
                    await _time_typing(editor, root, "\n".join(files.values()), seed)
    print(quality(results))


async def _suggest_in_unindexed_file(
    editor: Editor, path: Path, places: list[Place]
) -> list[tuple[Place, str]]:
    saved, uri, results = path.read_bytes(), path.as_uri(), []
    path.unlink()
    await _report_change(editor, uri, _DELETED)
    editor.open(uri, "")
    await asyncio.sleep(_SETTLING_SECONDS)
    for place in places:
        editor.replace(uri, 0, len(editor.texts[uri]), place.text[: place.offset])
        results.append((place, await editor.ghost_text(uri, place.offset)))
    editor.close(uri)
    path.write_bytes(saved)
    await _report_change(editor, uri, _CREATED)
    return results


async def _report_change(editor: Editor, uri: str, change: int) -> None:
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": uri, "type": change}]})
    await editor.request("defscribe/search", {"query": ""})  # Waits for the index.


async def _time_typing(editor: Editor, root: Path, source: str, seed: int) -> None:
    """Jump about a long file, and at each place take the line's rest out and type it again."""
    text, uri = "\n".join(source.split("\n")[:_LINES]), (root / "long.py").as_uri()
    while editor.indexing and editor.indexing["kind"] != "end":
        await asyncio.sleep(0.2)
    editor.open(uri, text)
    await asyncio.sleep(1)
    times: dict[str, list[float]] = {"after a jump": [], "a keystroke": [], "alternatives": []}
    for place in random.Random(seed).sample(name_places("", text), _JUMPS):
        editor.replace(uri, place.offset, place.offset + len(place.rest), "")
        offset = place.offset
        for count, character in enumerate(place.rest[:_TYPED_CHARACTERS]):
            position = editor.position(uri, offset)
            start = time.perf_counter()
            await editor.ghost_text(uri, offset)
            label = "after a jump" if count == 0 else "a keystroke"
            times[label].append(time.perf_counter() - start)
            if count == 2:
                start = time.perf_counter()
                await editor.actions(uri, position, "refactor.rewrite.line")
                times["alternatives"].append(time.perf_counter() - start)
            editor.replace(uri, offset, offset, character)
            offset += 1
        editor.replace(uri, offset, offset, place.rest[_TYPED_CHARACTERS:])
    for label, some in times.items():
        median, slow = (1000 * percentile(some, rank) for rank in (50, 95))
        print(f"{label}, {_LINES:,} lines: median {median:.0f} ms, p95 {slow:.0f} ms")
    (root / "long.py").write_text(text, "utf-8")
    time_command(root, "complete", f"long.py:{position['line'] + 1}:200", "--no-index")
