"""The commands of `defscribe-train`, each with its arguments and the function that runs it."""

import argparse
from pathlib import Path
from typing import Any

from defscribe.cache import WEIGHTS
from defscribe.settings import DEFAULT_MODEL
from model_export.generator.stages import SHIPPED_SENTENCES, STAGES

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def parser() -> argparse.ArgumentParser:
    """Return the parser. Its `handler` is a function's "module:name" within this package."""
    top = argparse.ArgumentParser(
        prog="defscribe-train", description="Train, export, evaluate and time defscribe's models."
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for add_group in (_corpus, _generator, _lines, _search, _benchmarks):
        add_group(commands)
    return top


def _command(commands: Any, name: str, handler: str, summary: str) -> Any:
    shown = argparse.ArgumentDefaultsHelpFormatter
    added = commands.add_parser(name, help=summary, description=summary, formatter_class=shown)
    added.set_defaults(handler=handler)
    return added.add_argument


def _trainer(
    commands: Any, name: str, handler: str, summary: str, steps: int, size: int, rate: float
) -> Any:
    add = _command(commands, name, handler, summary)
    add("corpus", type=Path, help="a folder that the corpus command wrote")
    add("output", type=Path, help="the folder for the result")
    add("--steps", type=int, default=steps, help="updates")
    add("--minutes", type=float, help="train for this long, in place of --steps")
    add("--batch-size", type=int, default=size, help="examples in each")
    add("--learning-rate", type=float, default=rate, help="at its peak")
    add("--seed", type=int, default=0, help="for every random choice")
    return add


def _corpus(commands: Any) -> None:
    add = _command(
        commands, "corpus", "corpus.build:build_corpus", "build the corpus for all models"
    )
    add("folder", type=Path, help="where to write it")
    add("sources", type=Path, nargs="+", help="wheels, or folders of wheels, packages or source")
    add("--most-per-project", type=int, default=2000, help="documented functions")


def _generator(commands: Any) -> None:
    add = _trainer(
        commands,
        "generator",
        "generator.train:train_generator",
        "train or tune a generator",
        500,
        4,
        8e-4,
    )
    add("--model", default=DEFAULT_MODEL, help="where to start, as the setting of that name")
    add("--full", action="store_true", help="train every weight, in place of a LoRA adapter")
    add("--stage", choices=STAGES, default="team", help="which examples; team for your own code")
    add("--sentences", type=Path, default=SHIPPED_SENTENCES, help="for the detailed stage")
    add("--rank", type=int, default=8, help="of a new adapter")
    add("--trained-share", type=float, default=0.625, help="of the layers, from the top")
    add("--int8", action="store_true", help="store the adapter at half the size")
    add("--mix", nargs="+", metavar="MODE=SHARE", help="other shares of the examples")
    add("--held-out", type=int, default=0, help="examples a mode for the validation loss")
    add = _command(
        commands, "prepare", "generator.spans:prepare", "give T5 or GPT-2 a tokenizer for Python"
    )
    add("corpus", type=Path, help="a folder that the corpus command wrote")
    add("output", type=Path, help="the folder for the result")
    add("--model", default="google-t5/t5-small", help="a Hub name or a folder")
    add = _trainer(
        commands,
        "spans",
        "generator.spans:pretrain_spans",
        "pretrain T5 on masked spans",
        2000,
        8,
        1e-3,
    )
    add("--model", type=Path, required=True, help="a folder that the prepare command wrote")
    add = _command(
        commands, "export", "generator.export:export_generator", "write a generator for CTranslate2"
    )
    add("model", help="as the setting of that name")
    add("output", type=Path, help="a new folder")
    add("--quantization", choices=("int8", "int8_float16", "float16"), default="int8")
    add = _command(commands, "evaluate", "evaluation.evaluate:evaluate", "measure a generator")
    add("--model", default=DEFAULT_MODEL, help="as the setting of that name")
    add("--packages", type=Path, nargs="+", help="folders of documented source, for ROUGE-L")
    add("--each", type=int, default=20, help="functions from each package")
    add("--barone", type=Path, help="a folder with the valid split of Barone's corpus")
    add("--sample", type=int, default=300, help="functions from that")
    add("--humaneval", type=Path, help="HumanEval.jsonl.gz; the generated code is run")
    add("--run-examples", action="store_true", help="on the stubs that have >>> examples alone")
    add("--seed", type=int, default=100, help="decides which functions")
    add("--log", type=Path, help="a file for every output beside its author's, to read")
    add = _command(
        commands,
        "reading-sheet",
        "evaluation.reading:write_sheet",
        "write docstrings to be read blind",
    )
    add("folder", type=Path, help="for the sheet and its key")
    add("packages", type=Path, nargs="+", help="folders of documented source")
    add("--models", nargs="+", default=[DEFAULT_MODEL], help="each as the setting of that name")
    add("--each", type=int, default=15, help="functions from each package")
    add("--skip", type=int, default=0, help="functions of each package that were used before")
    add("--seed", type=int, default=100, help="decides which functions")
    add = _command(
        commands, "reading-score", "evaluation.reading:score_sheet", "score a sheet's labels"
    )
    add("folder", type=Path, help="with the key, and files named labels*.txt")
    add = _command(
        commands,
        "stress-edits",
        "evaluation.edits:stress_edits",
        "update and convert real docstrings",
    )
    add("packages", type=Path, nargs="+", help="folders of documented source; nothing is written")
    add("--log", type=Path, help="a file for the diff of every change, to read")
    add = _command(
        commands, "evaluate-check", "evaluation.check:evaluate_check", "compare it with pydoclint"
    )
    add("packages", type=Path, nargs="+", help="folders of documented source; nothing is written")
    add("--pydoclint", type=Path, required=True, help="its program, in an environment of its own")
    add("--changes", type=int, default=200, help="to seed")
    add("--seed", type=int, default=100, help="decides which")
    add("--runs", type=int, default=3, help="of each tool, for the times; 0 for none")
    add("--log", type=Path, help="a file for the changes that were not found")


def _lines(commands: Any) -> None:
    add = _trainer(
        commands, "lstm", "lines.train:train_lstm", "train the character LSTM", 5000, 64, 3e-3
    )
    add("--start", type=Path, help="an earlier result to go on from")
    add("--width", type=int, default=512, help="cells in a layer")
    add("--layers", type=int, default=2, help="stacked on each other")
    add("--length", type=int, default=100, help="characters in a sequence")
    add("--dropout", type=float, default=0, help="after each layer")
    add = _trainer(
        commands, "mixer", "lines.mixer:train_mixer", "add a mixer to an LSTM", 4000, 256, 3e-3
    )
    add("--examples", type=int, default=120_000, help="bytes to learn from")
    add = _command(
        commands, "sample", "lines.evaluate:print_sample", "print what the LSTM writes by itself"
    )
    add("--model", type=Path, default=WEIGHTS / "lines", help="its folder")
    add("--start", default="def ", help="the text to go on from")
    add("--length", type=int, default=600, help="in bytes")
    add("--temperature", type=float, default=0.7, help="0 for the likeliest byte")
    add("--seed", type=int, default=0, help="for every random choice")
    for add in (
        parts := _command(
            commands, "evaluate-lines", "lines.evaluate:evaluate_lines", "measure its parts"
        ),
        _command(
            commands, "bench-lines", "bench.lines:bench_lines", "measure lines through the server"
        ),
    ):
        add("packages", type=Path, nargs="+", help="folders of Python source")
        add("--each", type=int, default=160, help="cursors in each")
        add("--seed", type=int, default=100, help="decides which")
    parts("--model", type=Path, default=WEIGHTS / "lines", help="the LSTM's folder")


def _search(commands: Any) -> None:
    for add in (
        _trainer(commands, "unif", "search.unif:train_unif", "train UNIF", 2000, 512, 4e-3),
        _trainer(
            commands,
            "pretrain-encoder",
            "search.pretrain:pretrain",
            "pretrain the encoder",
            250,
            48,
            5e-5,
        ),
        tuning := _trainer(
            commands, "encoder", "search.encoder:train_encoder", "tune it", 1500, 64, 5e-5
        ),
    ):
        add("--start", default=_MINILM, help="the checkpoint to start from")
    tuning("--kept-share", type=float, default=0.35, help="of each weight's change")
    add = _command(
        commands, "export-encoder", "search.encoder:export_encoder", "write it as CTranslate2 int8"
    )
    add("checkpoint", help="a folder or Hub name, of BERT's or RoBERTa's layout")
    add("output", type=Path)

    add = _command(
        commands, "evaluate-search", "search.evaluate:evaluate_search", "measure search on CoSQA"
    )
    add("cosqa", type=Path, help="a folder with code_idx_map.txt")
    add("queries", type=Path, help="one of CoSQA's retrieval files")
    add = _trainer(
        commands, "reranker", "search.reranker:train_reranker", "train joint scoring", 250, 16, 4e-5
    )
    add("--start", default=_MINILM, help="the checkpoint to start from")
    add = _command(
        commands, "evaluate-reranker", "search.reranker:evaluate_reranker", "measure it on CoSQA"
    )
    add("checkpoint", type=Path)
    add("cosqa", type=Path, help="a folder with code_idx_map.txt")
    add("queries", type=Path, help="one of CoSQA's retrieval files")


def _benchmarks(commands: Any) -> None:
    add = _command(commands, "bench", "bench.bench:bench", "time every feature, beside the peers")
    add("packages", type=Path, nargs="+", help="folders of documented Python source")
    parts = ["commands", "docstrings", "bodies", "features", "project"]
    add("--parts", nargs="+", choices=parts, default=parts, help="what to time")
    peers = ["Q8_0", "Q4_0", "transformers"]
    add("--peers", nargs="*", choices=peers, default=peers, help="the first does the project too")
    add("--device", choices=("cpu", "cuda"), default="cpu", help="for the peers too")
    add("--single", type=int, default=32, help="docstrings asked for one by one")
    add("--project", type=int, default=200, help="docstrings asked for at once")
    add("--humaneval", type=Path, help="HumanEval.jsonl.gz, for further stubs; nothing is run")
    add("--seed", type=int, default=100, help="decides which functions")
    add = _command(
        commands, "soak", "bench.soak:soak", "stress the server, and time ever larger files"
    )
    add("package", type=Path, help="a folder of Python source")
    add("--requests", type=int, default=10_000, help="of mixed kinds, each after a keystroke")
    add("--size", type=int, default=1_000_000, help="characters in the largest files")
    add("--seed", type=int, default=0, help="for every random choice")
    add = _command(
        commands, "bench-search", "bench.search:bench_search", "time the index and search"
    )
    add("corpus", type=Path, help="a folder that the corpus command wrote, to make workspaces of")
    add("--sizes", type=int, nargs="+", default=[10_000, 100_000], help="functions in each")
