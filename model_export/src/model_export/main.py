"""The `defscribe-train` command."""

import asyncio
import importlib
import inspect
import os
import sys

from defscribe.errors import DefscribeError
from model_export.arguments import parser
from model_export.training.recipe import Recipe


def main() -> int:
    """Run one command, importing only what it needs."""
    options = vars(parser().parse_args())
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
        project = (
            "./model_export[bench]" if error.name in ("gguf", "llama_cpp") else "./model_export"
        )
        print(
            f'defscribe-train: {error}; in a clone, run: pip install . "{project}"', file=sys.stderr
        )
        return 2
    except (DefscribeError, OSError) as error:
        print(f"defscribe-train: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":  # For `accelerate launch -m`.
    sys.exit(main())
