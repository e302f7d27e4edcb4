"""The `bench` command: every feature through both interfaces, beside the peers, in one run."""

import asyncio
import gzip
import json
import random
import time
from contextlib import ExitStack, closing
from importlib.util import decode_source
from itertools import cycle
from pathlib import Path

from defscribe.models.install.registry import SHORT_NAMES
from defscribe.models.install.setup import install
from defscribe.settings import DEFAULT_MODEL
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module
from defscribe.workspace import python_files
from model_export.bench.editor import Editor, start_editor
from model_export.bench.features import time_features
from model_export.bench.functions import Sample, stub_of
from model_export.bench.peers.asking import docstring_question
from model_export.bench.peers.process import Peer
from model_export.bench.side_by_side import compare_bodies, compare_docstrings, compare_project
from model_export.bench.timing import (
    peak_megabytes,
    processor_seconds,
    time_command,
    wait_until_idle,
)
from model_export.bench.workspace import remove_some_docstrings, temporary_workspace

_BODIES = 10
_LONGEST_BODY = 6
_IDLE_SECONDS = 10


async def bench(
    packages: list[Path],
    parts: list[str],
    peers: list[str],
    device: str,
    single: int,
    project: int,
    humaneval: Path | None,
    seed: int,
) -> None:
    """Print the figures of some parts. Run it on a machine that has nothing else to do."""
    install(SHORT_NAMES[DEFAULT_MODEL], lambda stage, share: None)
    with temporary_workspace(packages, device) as root, ExitStack() as stack:
        samples = remove_some_docstrings(root, project, seed)
        with_parameters = [each for each in samples if facts_of(each.function).parameters]
        last = with_parameters.pop()
        question = docstring_question(last.function)
        others = [stack.enter_context(closing(Peer(p, device == "cuda", question))) for p in peers]
        for peer in others:
            await peer.answer([question])
        large = max(python_files(root), key=lambda path: path.stat().st_size)

        time_command(root, "index", label="index, from nothing")
        if "commands" in parts:
            _time_commands(root, last, large)
        start = time.perf_counter()
        async with start_editor(root, {"prefetch": False}) as editor:
            await _time_start(editor, last, start)
            if "docstrings" in parts:
                await compare_docstrings(editor, others, with_parameters[:single])
            if "bodies" in parts:
                short = [each for each in samples if len(each.function.body) <= _LONGEST_BODY]
                await compare_bodies(
                    editor, others, list(map(stub_of, short[:_BODIES])), "packages"
                )
            if "bodies" in parts and humaneval:
                await compare_bodies(editor, others, _humaneval(humaneval, seed), "HumanEval")
            if "features" in parts:
                await time_features(editor, large, cycle(with_parameters[::-1]))
            await _print_costs(editor, others)
        if "project" in parts:
            await compare_project(root, others[0] if others else None, samples)


def _time_commands(root: Path, sample: Sample, large: Path) -> None:
    stub = root / "stub.py"
    stub.write_text(stub_of(sample).text, "utf-8")
    middle = decode_source(large.read_bytes()).count("\n") // 2
    time_command(root, "--help")
    time_command(root, "doc", f"{sample.path}::{sample.function.qualified_name}", label="doc, one")
    time_command(root, "body", f"{stub}::{sample.function.qualified_name}", label="body, one")
    time_command(root, "doc", "--check", str(sample.path), label="doc --check, a file")
    time_command(root, "doc", "--check", ".", label="doc --check, everything")
    time_command(root, "search", sample.docstring[:60])
    time_command(root, "complete", f"{large}:{middle}:200")
    stub.unlink()


async def _time_start(editor: Editor, sample: Sample, start: float) -> None:
    print(f"\nstart to initialize answered: {time.perf_counter() - start:.2f} s")
    uri = sample.path.as_uri()
    editor.open(uri, sample.module.text)
    position = editor.position(uri, sample.function.header.start)
    await editor.act(uri, position, "refactor.rewrite.docstring")
    print(f"start to first docstring: {time.perf_counter() - start:.2f} s", flush=True)
    editor.close(uri)
    await editor.request("defscribe/search", {"query": "load every model"})


async def _print_costs(editor: Editor, peers: list[Peer]) -> None:
    peaks = {"the server": peak_megabytes(editor.process.pid)}
    peaks |= {peer.name: peer.peak_megabytes() for peer in peers}
    print("\npeak memory:", ", ".join(f"{name} {peak} MB" for name, peak in peaks.items()))
    await wait_until_idle(editor, 1)
    before = processor_seconds(editor)
    await asyncio.sleep(_IDLE_SECONDS)
    used = processor_seconds(editor) - before
    print(f"processor time in {_IDLE_SECONDS} idle seconds: {used:.2f} s")


def _humaneval(path: Path, seed: int) -> list[Module]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        stubs = [Module(json.loads(line)["prompt"]) for line in lines]
    return random.Random(seed).sample([m for m in stubs if m.functions[-1].is_stub], _BODIES)
