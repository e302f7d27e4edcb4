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

    Args:
        humaneval: HumanEval.jsonl.gz.
        model: The `model` setting.
        run_examples: Whether to keep to the stubs that have `>>>` examples, which then choose.
    """
    with gzip.open(humaneval, "rt", encoding="utf-8") as lines:
        tasks = [json.loads(line) for line in lines]
    tasks = [task for task in tasks if ">>>" in task["prompt"] or not run_examples]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"task{number}.py") for number in range(len(tasks))]
        for path, task in zip(paths, tasks, strict=True):
            path.write_text(task["prompt"], "utf-8")
        command = [
            str(Path(sys.executable).with_name("defscribe")),
            "body",
            "--write",
            "--no-index",
        ]
        subprocess.run(
            [*command, *["--run-examples"] * run_examples, "--model", model, "."],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=False,
        )
        texts = [path.read_text("utf-8") for path in paths]
        written = [text for text, task in zip(texts, tasks, strict=True) if text != task["prompt"]]
        programs = [
            f"{x}\n{t['test']}\ncheck({t['entry_point']})"
            for x, t in zip(texts, tasks, strict=True)
        ]
        passes = [_runs(program, folder) for program in programs]
    print(f"{len(tasks)} tasks, {len(written)} bodies, {sum(map(compiles, written))} compile")
    shown = [ok for ok, task in zip(passes, tasks, strict=True) if ">>>" in task["prompt"]]
    print(
        f"pass@1: {sum(passes)} ({sum(passes) / len(tasks):.1%}); "
        f"{sum(shown)} of the {len(shown)} that have examples"
    )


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
