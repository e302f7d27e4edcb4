"""Docstrings and bodies from the server and from the peers, which take turns on each function."""

import re
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module
from model_export.bench.editor import Editor
from model_export.bench.functions import Sample
from model_export.bench.peers.asking import body_question, docstring_question
from model_export.bench.peers.process import Peer
from model_export.bench.timing import percentile, time_command, wait_until_idle

_PARALLEL_SEQUENCES = 16
# transformers takes several times as long as the rest, and a few functions show that.
_MOST_FOR_TRANSFORMERS = 6


async def compare_docstrings(editor: Editor, peers: list[Peer], samples: list[Sample]) -> None:
    """Print the time from picking the action to the applied edit, beside the peers' times."""
    seconds: dict[str, list[float]] = defaultdict(list)
    right: dict[str, int] = defaultdict(int)
    for number, sample in enumerate(samples):
        uri, function = sample.path.as_uri(), sample.function
        outcomes = {
            "defscribe": await _time_action(editor, uri, sample.module, function, "docstring")
        }
        for peer in _peers_for(peers, number):
            start = time.perf_counter()
            [text] = await peer.answer([docstring_question(function)])
            outcomes[peer.name] = time.perf_counter() - start, text
        for name, (taken, text) in outcomes.items():
            seconds[name].append(taken)
            if _has_right_sections(function, text):
                right[name] += 1
    notes = {name: f"{right[name]} with the right sections" for name in seconds}
    _print_table("docstrings", seconds, notes)


async def compare_bodies(editor: Editor, peers: list[Peer], stubs: list[Module], kind: str) -> None:
    """Print the time for a checked body of each file's last function, beside unchecked ones."""
    seconds: dict[str, list[float]] = defaultdict(list)
    written = 0
    for number, module in enumerate(stubs):
        taken, text = await _time_action(
            editor, "untitled:stub", module, module.functions[-1], "body"
        )
        seconds["defscribe"].append(taken)
        if text:
            written += 1
        for peer in _peers_for(peers, number):
            start = time.perf_counter()
            await peer.answer([body_question(module.functions[-1])])
            seconds[peer.name].append(time.perf_counter() - start)
    _print_table(f"bodies, {kind}", seconds, {"defscribe": f"{written} passed the checks"})


async def compare_project(root: Path, peer: Peer | None, samples: list[Sample]) -> None:
    """Print the time for many docstrings: of the whole command, and of the peer once loaded."""
    print(f"\n{len(samples)} docstrings")
    targets = [f"{each.path}::{each.function.qualified_name}" for each in samples]
    ours = time_command(root, "doc", "--write", *targets, label="doc --write")
    if not peer:
        return
    questions = [docstring_question(each.function) for each in samples]
    for at_once in (1, _PARALLEL_SEQUENCES):
        start = time.perf_counter()
        await peer.answer(questions, at_once)
        taken, peak = time.perf_counter() - start, peer.peak_megabytes()
        label = f"{peer.name}, {at_once} at once"
        print(f"{label:36} {taken:8.2f} s {peak:6} MB  ratio {taken / ours:.2f}", flush=True)


def _peers_for(peers: list[Peer], number: int) -> list[Peer]:
    return [p for p in peers if p.name != "transformers" or number < _MOST_FOR_TRANSFORMERS]


async def _time_action(
    editor: Editor, uri: str, module: Module, function: Definition, what: str
) -> tuple[float, str]:
    editor.open(uri, module.text)
    await wait_until_idle(editor)
    position, start = editor.position(uri, function.header.start), time.perf_counter()
    is_applied = await editor.act(uri, position, f"refactor.rewrite.{what}")
    taken = time.perf_counter() - start
    editor.close(uri)
    await wait_until_idle(editor)
    if not is_applied:
        return taken, ""
    return taken, editor.last_edits[-1]["newText"]


def _has_right_sections(function: Definition, text: str) -> bool:
    """Tell whether every parameter has an entry, and just the sections that are due exist."""
    facts = facts_of(function)
    names = [parameter.name.lstrip("*") for parameter in facts.parameters]
    if not all(re.search(rf"(?m)^\W*(?:param \W*)?{name}\b", text) for name in names):
        return False
    below_summary = text.strip().partition("\n")[2]
    sections = {"return": facts.returns, "yield": facts.yields, "raise": facts.raises}
    for word, is_due in sections.items():
        is_present = re.search(rf"(?mi)^\s*:?{word}s?\b(?:.*:|$)", below_summary)
        if bool(is_present) != bool(is_due):
            return False
    return True


def _print_table(title: str, seconds: dict[str, list[float]], notes: dict[str, str]) -> None:
    ours: Sequence[float] = seconds["defscribe"]
    print(f"\n{title:22}   n  median s   p95 s  median ratio")
    for name, times in seconds.items():
        ratio = statistics.median(a / b for a, b in zip(times, ours, strict=False))
        figures = f"{len(times):3} {percentile(times, 50):9.2f} {percentile(times, 95):7.2f}"
        print(f"{name:22} {figures} {ratio:13.2f}  {notes.get(name, '')}", flush=True)
