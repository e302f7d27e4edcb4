"""Time docstrings through the running server, beside llama.cpp on the same functions."""

import re
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from defscribe.cache import cache_folder
from defscribe.models.catalog import SHORT_NAMES
from defscribe.models.install import checkpoint_folder, install
from defscribe.settings import DEFAULT_MODEL
from defscribe.syntax.facts import facts_of
from model_export.bench.editor import Editor, start_editor
from model_export.bench.functions import Sample, sample_functions
from model_export.bench.llama_peer import QUANTISATIONS, LlamaPeer, quantised_weights
from model_export.bench.timing import peak_megabytes, percentile, time_command

_WRITE = "refactor.rewrite.docstring"
_SMALL = "def double(x):\n    return 2 * x\n"


async def bench_docstrings(packages: list[Path], each: int, seed: int) -> None:
    """Print the figures. The programs take turns on each function, so that noise hits all alike."""
    model = SHORT_NAMES[DEFAULT_MODEL]
    install(model, lambda stage, share: None)
    source = checkpoint_folder(model)
    folder = cache_folder() / "bench"
    peers = {name: LlamaPeer(quantised_weights(source, folder, name)) for name in QUANTISATIONS}
    samples = sample_functions(packages, each, seed)
    seconds: dict[str, list[float]] = {name: [] for name in ("defscribe", *peers)}
    right = dict.fromkeys(seconds, 0)

    with tempfile.TemporaryDirectory() as root:
        start = time.perf_counter()
        async with start_editor(Path(root)) as editor:
            print(f"start to initialize answered: {time.perf_counter() - start:.2f} s")
            editor.open("untitled:first", _SMALL)
            await editor.act("untitled:first", editor.position("untitled:first", 0), _WRITE)
            print(f"start to first docstring: {time.perf_counter() - start:.2f} s")
            for peer in peers.values():
                peer.docstring(samples[0].function)
            for number, sample in enumerate(samples):
                for name in seconds:
                    start = time.perf_counter()
                    if name in peers:
                        text = peers[name].docstring(sample.function)
                    else:
                        text = await _write(editor, f"untitled:{number}", sample)
                    seconds[name].append(time.perf_counter() - start)
                    right[name] += _has_right_sections(sample, text)
                editor.close(f"untitled:{number}")
            await _time_listing(editor, samples)
            print(f"server's peak memory: {peak_megabytes(psutil.Process(editor.process.pid))} MB")
        Path(root, "small.py").write_text(_SMALL)
        time_command(Path(root), "--help")
        time_command(Path(root), "doc", "small.py")

    print(f"\n{len(samples)} functions  median s  p95 s  right sections  median ratio to defscribe")
    for name, times in seconds.items():
        ratio = statistics.median(a / b for a, b in zip(times, seconds["defscribe"], strict=True))
        median, slow = statistics.median(times), percentile(times, 95)
        print(f"{name:13} {median:8.2f} {slow:6.2f} {right[name]:15} {ratio:26.2f}")


async def _write(editor: Editor, uri: str, sample: Sample) -> str:
    editor.open(uri, sample.module.text)
    if not await editor.act(uri, editor.position(uri, sample.function.header.start), _WRITE):
        return ""
    [change] = editor.sent("workspace/applyEdit")[-1]["edit"]["documentChanges"]
    return str(change["edits"][0]["newText"])


def _has_right_sections(sample: Sample, text: str) -> bool:
    """Tell whether every parameter has an entry, and the results and exceptions are told."""
    facts = facts_of(sample.function)
    names = [parameter.name.lstrip("*") for parameter in facts.parameters]
    has_entries = all(re.search(rf"(?m)^\W*(?:param \W*)?{name}\b", text) for name in names)
    sections = {"return": facts.returns, "yield": facts.yields, "raise": facts.raises}
    return has_entries and all(
        bool(re.search(rf"(?mi)^\s*:?{word}s?\b(?:.*:|$)", text.strip().partition("\n")[2]))
        == bool(due)
        for word, due in sections.items()
    )


async def _time_listing(editor: Editor, samples: list[Sample]) -> None:
    """Type a character and list the actions, so that no answer comes from a cached parse."""
    source = "".join(dict.fromkeys(sample.module.text for sample in samples)) * 20
    for lines in (2_000, 20_000):
        uri, times = f"untitled:{lines}-lines", []
        editor.open(uri, "\n".join(source.split("\n")[:lines]))
        for header in list(re.finditer(r"\bdef ", editor.texts[uri]))[:60][::-1]:
            position = editor.position(uri, header.start())
            editor.replace(uri, header.end(), header.end(), "x")
            start = time.perf_counter()
            await editor.actions(uri, position)
            times.append(1000 * (time.perf_counter() - start))
        median, slow = statistics.median(times), percentile(times, 95)
        print(f"listing actions after a key, {lines:,} lines: {median:.1f} ms, p95 {slow:.1f} ms")
