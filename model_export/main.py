"""The `defscribe-train` command."""

import argparse
import asyncio
import importlib
import inspect
import os
import sys
from pathlib import Path
from typing import Any

from defscribe.cache import WEIGHTS
from defscribe.errors import DefscribeError
from defscribe.settings import DEFAULT_MODEL
from model_export.training.recipe import Recipe

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def main() -> int:
    """Run one command, importing only what it needs."""
    options = vars(_parser().parse_args())
    module, _, name = options.pop("handler").partition(":")
    # On a CPU, torch compiles a kernel for each length of input, and by default keeps too few.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
    try:
        if "steps" in options:
            keys = ("steps", "batch_size", "learning_rate", "seed", "minutes")
            options["recipe"] = Recipe(*(options.pop(key) for key in keys))
        result = getattr(importlib.import_module(f"model_export.{module}"), name)(**options)
        if inspect.iscoroutine(result):
            asyncio.run(result)
    except ModuleNotFoundError as error:
        extra = "bench" if error.name in ("gguf", "llama_cpp") else "train"
        print(
            f'defscribe-train: {error}; in a clone, run: pip install ".[{extra}]"', file=sys.stderr
        )
        return 2
    except (DefscribeError, OSError) as error:
        print(f"defscribe-train: {error}", file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="defscribe-train", description="Train, export, evaluate and time defscribe's models."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> Any:
        added = commands.add_parser(
            name,
            help=summary,
            description=summary,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        )
        added.set_defaults(handler=handler)
        return added.add_argument

    def trainer(name: str, handler: str, summary: str, steps: int, size: int, rate: float) -> Any:
        add = command(name, handler, summary)
        add("corpus", type=Path, help="a folder that the corpus command wrote")
        add("output", type=Path, help="the folder for the result")
        add("--steps", type=int, default=steps, help="updates")
        add("--minutes", type=float, help="train for this long, in place of --steps")
        add("--batch-size", type=int, default=size, help="examples in each")
        add("--learning-rate", type=float, default=rate, help="at its peak")
        add("--seed", type=int, default=0, help="for every random choice")
        return add

    add = command("corpus", "corpus.build:build_corpus", "build the corpus for all models")
    add("folder", type=Path, help="where to write it")
    add("sources", type=Path, nargs="+", help="wheels, or folders of wheels, packages or source")
    add("--most-per-project", type=int, default=2000, help="documented functions")

    for add in (
        trainer("unif", "search.unif:train_unif", "train UNIF", 2000, 512, 4e-3),
        trainer(
            "pretrain-encoder", "search.pretrain:pretrain", "pretrain the encoder", 250, 48, 5e-5
        ),
        tuning := trainer("encoder", "search.encoder:train_encoder", "tune it", 1500, 64, 5e-5),
    ):
        add("--start", default=_MINILM, help="the checkpoint to start from")
    tuning("--kept-share", type=float, default=0.35, help="of each weight's change")
    add = command("export-encoder", "search.encoder:export_encoder", "write it as CTranslate2 int8")
    add("checkpoint", help="a folder or Hub name, of BERT's or RoBERTa's layout")
    add("output", type=Path)

    add = command("evaluate-search", "search.evaluate:evaluate_search", "measure search on CoSQA")
    add("cosqa", type=Path, help="a folder with code_idx_map.txt")
    add("queries", type=Path, help="one of CoSQA's retrieval files")
    add = trainer(
        "reranker", "search.reranker:train_reranker", "train joint scoring", 250, 16, 4e-5
    )
    add("--start", default=_MINILM, help="the checkpoint to start from")
    add = command("evaluate-reranker", "search.reranker:evaluate_reranker", "measure it on CoSQA")
    add("checkpoint", type=Path)
    add("cosqa", type=Path, help="a folder with code_idx_map.txt")
    add("queries", type=Path, help="one of CoSQA's retrieval files")

    add = trainer(
        "generator", "generator.train:train_generator", "train or tune a generator", 500, 4, 8e-4
    )
    add("--model", default=DEFAULT_MODEL, help="where to start, as the setting of that name")
    add("--full", action="store_true", help="train every weight, in place of a LoRA adapter")
    add("--mix", nargs="+", metavar="MODE=SHARE", help="other shares of the examples")
    add("--held-out", type=int, default=0, help="examples a mode for the validation loss")
    add = command("prepare", "generator.spans:prepare", "give T5 or GPT-2 a tokenizer for Python")
    add("corpus", type=Path, help="a folder that the corpus command wrote")
    add("output", type=Path, help="the folder for the result")
    add("--model", default="google-t5/t5-small", help="a Hub name or a folder")
    add = trainer(
        "spans", "generator.spans:pretrain_spans", "pretrain T5 on masked spans", 2000, 8, 1e-3
    )
    add("--model", type=Path, required=True, help="a folder that the prepare command wrote")
    add = command(
        "export", "generator.export:export_generator", "write a generator for CTranslate2"
    )
    add("model", help="as the setting of that name")
    add("output", type=Path, help="a new folder")
    add("--quantization", choices=("int8", "int8_float16", "float16"), default="int8")
    add = command("evaluate", "evaluation.evaluate:evaluate", "measure a generator")
    add("--model", default=DEFAULT_MODEL, help="as the setting of that name")
    add("--packages", type=Path, nargs="+", help="folders of documented source, for ROUGE-L")
    add("--each", type=int, default=20, help="functions from each package")
    add("--barone", type=Path, help="a folder with the valid split of Barone's corpus")
    add("--sample", type=int, default=300, help="functions from that")
    add("--humaneval", type=Path, help="HumanEval.jsonl.gz; the generated code is run")
    add("--run-examples", action="store_true", help="on the stubs that have >>> examples alone")
    add("--seed", type=int, default=100, help="decides which functions")
    add("--log", type=Path, help="a file for every output beside its author's, to read")

    add = trainer("lstm", "lines.train:train_lstm", "train the character LSTM", 5000, 64, 3e-3)
    add("--start", type=Path, help="an earlier result to go on from")
    add("--width", type=int, default=512, help="cells in a layer")
    add("--layers", type=int, default=2, help="stacked on each other")
    add("--length", type=int, default=100, help="characters in a sequence")
    add("--dropout", type=float, default=0, help="after each layer")
    add = trainer("mixer", "lines.mixer:train_mixer", "add a mixer to an LSTM", 4000, 256, 3e-3)
    add("--examples", type=int, default=120_000, help="bytes to learn from")
    add = command("sample", "lines.evaluate:print_sample", "print what the LSTM writes by itself")
    add("--model", type=Path, default=WEIGHTS / "lines", help="its folder")
    add("--start", default="def ", help="the text to go on from")
    add("--length", type=int, default=600, help="in bytes")
    add("--temperature", type=float, default=0.7, help="0 for the likeliest byte")
    add("--seed", type=int, default=0, help="for every random choice")
    for add in (
        parts := command("evaluate-lines", "lines.evaluate:evaluate_lines", "measure its parts"),
        command("bench-lines", "bench.lines:bench_lines", "measure lines through the server"),
    ):
        add("packages", type=Path, nargs="+", help="folders of Python source")
        add("--each", type=int, default=160, help="cursors in each")
        add("--seed", type=int, default=100, help="decides which")
    parts("--model", type=Path, default=WEIGHTS / "lines", help="the LSTM's folder")

    add = command("bench-search", "bench.search:bench_search", "time the index and search")
    add("corpus", type=Path, help="a folder that the corpus command wrote, to make workspaces of")
    add("--sizes", type=int, nargs="+", default=[10_000, 100_000], help="functions in each")
    add = command("bench", "bench.docstrings:bench_docstrings", "time docstrings beside llama.cpp")
    add("packages", type=Path, nargs="+", help="folders of Python source")
    add("--each", type=int, default=4, help="functions from each")
    add("--seed", type=int, default=100, help="decides which")
    return parser


if __name__ == "__main__":  # For `accelerate launch -m`.
    sys.exit(main())
