"""The `defscribe-train` command."""

import argparse
import asyncio
import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

from defscribe.errors import DefscribeError
from defscribe.settings import DEFAULT_MODEL

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def main() -> int:
    """Run one command, importing only what it needs."""
    options = vars(_parser().parse_args())
    module, _, name = options.pop("handler").partition(":")
    try:
        if "steps" in options:
            from model_export.training import Recipe

            keys = ("steps", "batch_size", "learning_rate", "seed")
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
        "adapter", "generator.adapter:train_adapter", "train a LoRA adapter", 500, 4, 6e-4
    )
    add("--model", default="smollm2-360m", help="the base model")
    add("--start", type=Path, help="an adapter to go on from")
    add = command("evaluate-docstrings", "generator.agreement:evaluate_docstrings", "measure ROUGE")
    add("packages", type=Path, nargs="+", help="folders of documented source")
    add("--each", type=int, default=20, help="functions from each")
    add("--seed", type=int, default=100, help="decides which")
    add("--model", default=DEFAULT_MODEL, help="as the setting of that name")
    add("--log", type=Path, default=Path("docstrings.jsonl"), help="where the outputs go")

    add = command("evaluate-bodies", "generator.humaneval:evaluate_bodies", "run HumanEval")
    add("humaneval", type=Path, help="HumanEval.jsonl.gz")
    add("--model", default=DEFAULT_MODEL, help="as the setting of that name")
    add("--with-examples", action="store_true", help="only the stubs that have >>> examples")
    add("--run-examples", action="store_true", help="as for `defscribe body`")

    add = command("bench-search", "bench.search:bench_search", "time the index and search")
    add("corpus", type=Path, help="a folder that the corpus command wrote, to make workspaces of")
    add("--sizes", type=int, nargs="+", default=[10_000, 100_000], help="functions in each")
    add = command("bench", "bench.docstrings:bench_docstrings", "time docstrings beside llama.cpp")
    add("packages", type=Path, nargs="+", help="folders of Python source")
    add("--each", type=int, default=4, help="functions from each")
    add("--seed", type=int, default=100, help="decides which")
    return parser
