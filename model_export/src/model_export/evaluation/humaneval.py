"""HumanEval pass@1 of `defscribe body`. The generated code is run: use a machine you can spare."""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from defscribe.syntax.compiling import compiles

_SECONDS = 5


def evaluate_humaneval(humaneval: Path, model: str, run_examples: bool) -> None:
    """Print how many stubs got a body, and how many of all pass their tests.

    A stub that gets no body counts as failed, as when no candidate passes its examples.

    Args:
        humaneval: HumanEval.jsonl.gz.
        model: The `model` setting.
        run_examples: Whether to keep to the stubs that have `>>>` examples, which then choose.
    """
    with gzip.open(humaneval, "rt", encoding="utf-8") as lines:
        tasks = [json.loads(line) for line in lines]
    if run_examples:
        tasks = [task for task in tasks if _has_examples(task)]
    with tempfile.TemporaryDirectory() as folder:
        texts = _fill(tasks, Path(folder), model, run_examples)
        written, passed = [], []
        for task, text in zip(tasks, texts, strict=True):
            if text == task["prompt"]:
                continue
            written.append(text)
            if _runs(f"{text}\n{task['test']}\ncheck({task['entry_point']})", folder):
                passed.append(task)
    print(f"{len(tasks)} tasks, {len(written)} bodies, {sum(map(compiles, written))} compile")
    print(
        f"pass@1: {len(passed)} ({len(passed) / len(tasks):.1%}); "
        f"{sum(map(_has_examples, passed))} of the {sum(map(_has_examples, tasks))} "
        "that have examples"
    )


def _has_examples(task: dict[str, str]) -> bool:
    return ">>>" in task["prompt"]


def _fill(tasks: list[dict[str, str]], folder: Path, model: str, run_examples: bool) -> list[str]:
    """Run `defscribe body` on a file for each task, and return the files' texts afterwards."""
    command = [str(Path(sys.executable).with_name("defscribe")), "body", "--write", "--no-index"]
    command += ["--model", model]
    if run_examples:
        command.append("--run-examples")
    paths = [folder / f"task{number}.py" for number in range(len(tasks))]
    for path, task in zip(paths, tasks, strict=True):
        path.write_text(task["prompt"], "utf-8")
        # Each stub is named, so that none is passed over as empty on purpose.
        command.append(f"{path.name}::{task['entry_point']}")
    # The exit status is 2 whenever a stub is declined, so it says nothing about the run.
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False)
    return [path.read_text("utf-8") for path in paths]


def _runs(program: str, folder: str) -> bool:
    try:
        command = [sys.executable, "-I", "-"]
        done = subprocess.run(
            command,
            input=program.encode(),
            cwd=folder,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0
