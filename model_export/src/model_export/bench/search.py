"""Time the index through the server and the command line, on workspaces of real functions."""

import asyncio
import itertools
import os
import random
import tempfile
import time
from pathlib import Path
from unittest import mock

from defscribe.index.texts import first_paragraph
from model_export.bench.editor import Editor, start_editor
from model_export.bench.timing import peak_megabytes, percentile, time_command
from model_export.corpus.records import Record, read_corpus

_FUNCTIONS_PER_FILE = 40
_QUERIES = 300


async def bench_search(corpus: Path, sizes: list[int]) -> None:
    """Print the figures for a workspace of each size."""
    summaries = [first_paragraph(each.docstring) for each in read_corpus(corpus, "valid")]
    long_enough = [words[:10] for words in map(str.split, summaries) if len(words) > 3]
    queries = [" ".join(words) for words in random.Random(0).sample(long_enough, _QUERIES)]
    for size in sizes:
        with (
            tempfile.TemporaryDirectory() as name,
            mock.patch.dict(os.environ, DEFSCRIBE_CACHE=name),
        ):
            root = Path(name).resolve() / "workspace"
            root.mkdir()
            records = list(itertools.islice(read_corpus(corpus, "train"), size))
            for first in range(0, len(records), _FUNCTIONS_PER_FILE):
                code = map(Record.source, records[first : first + _FUNCTIONS_PER_FILE])
                (root / f"m{first}.py").write_text("\n\n".join(code), "utf-8", "replace")
            print(f"\n{len(records):,} functions")
            await _measure(root, queries)


async def _measure(root: Path, queries: list[str]) -> None:
    start = time.perf_counter()
    async with start_editor(root) as editor:
        while "Improving" not in editor.indexing.get("message", ""):
            await asyncio.sleep(0.05)
        await _search(editor, queries[0])
        print(f"cold start to a search of everything: {time.perf_counter() - start:.1f} s")
    time_command(root, "index")
    time_command(root, "search", queries[0])

    async with start_editor(root) as editor:
        await _search(editor, queries[0])
        await asyncio.sleep(2)
        times = []
        for query in queries:
            start = time.perf_counter()
            await _search(editor, query)
            times.append(1000 * (time.perf_counter() - start))
        print(f"a query: {percentile(times, 50):.1f} ms, p95 {percentile(times, 95):.1f} ms")

        times = []
        for number, path in enumerate(sorted(root.iterdir())[:20]):
            name = f"zebra_{'x' * number}_crossing"
            path.write_bytes(path.read_bytes() + f"\n\ndef {name}(): pass\n".encode())
            start = time.perf_counter()
            editor.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})
            while name not in await _search(editor, name):
                await asyncio.sleep(0.005)
            times.append(1000 * (time.perf_counter() - start))
        print(f"a save until it is found: {percentile(times, 50):.0f} ms, most {max(times):.0f} ms")
        print(f"server's peak memory: {peak_megabytes(editor.process.pid)} MB")


async def _search(editor: Editor, query: str) -> list[str]:
    return [hit["name"] for hit in await editor.request("defscribe/search", {"query": query})]
