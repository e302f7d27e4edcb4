"""The `defscribe` command: its arguments and its exit status."""

import argparse
import importlib
import io
import logging
import os
import signal
import sys
from pathlib import Path

from defscribe.cli.doc_flags import add_doc_flags, conflict_in
from defscribe.errors import DefscribeError
from defscribe.settings import DEVICES

_TARGET_HELP = "a folder, a file, or file.py::Class.method"


def main() -> int:
    """Run the command line. The status is 0 when all is done, and 2 after any error."""
    # Output that is piped on Windows would be in a code page, which lacks most characters.
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    parser = _parser()
    arguments = parser.parse_args()
    if arguments.handler.endswith(":doc"):
        if problem := conflict_in(arguments):
            parser.error(problem)
        if arguments.check:
            arguments.handler = "defscribe.cli.check:check"
    logging.basicConfig(format="defscribe: %(message)s")
    logging.getLogger("defscribe").setLevel(logging.INFO)
    # NumPy's idle threads would take cores from the model's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A thread that waits for another gives its core up soon, in case that one is not running.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    if not arguments.handler.endswith(":serve"):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # As tidy an end as Ctrl-C's.
    # Each command is imported only when it runs, which keeps the others quick to start.
    module, _, function = arguments.handler.partition(":")
    try:
        return int(getattr(importlib.import_module(module), function)(arguments))
    except DefscribeError as error:
        print(f"defscribe: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("defscribe: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (OSError, MemoryError) as error:
        print(f"defscribe: {str(error) or 'there is not enough memory'}", file=sys.stderr)
        return 2


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"defscribe {version('defscribe')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="defscribe",
        description="Write docstrings and function bodies with a model that runs on this machine.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        added.set_defaults(
            handler=f"defscribe.cli.{handler}", style=None, line_length=None, index=None
        )
        added.add_argument(
            "--model",
            type=_model,
            help="a short name, a Hugging Face name or a folder (default: auto)",
        )
        added.add_argument("--device", choices=DEVICES, help="where it runs (default: auto)")
        added.add_argument("--root", type=_folder, help="the workspace (default: this folder)")
        return added

    doc = command("doc", "doc:doc", "write, update or check docstrings")
    body = command("body", "body:body", "write the bodies of stubs")
    for each in (doc, body):
        each.add_argument("targets", nargs="+", metavar="TARGET", help=_TARGET_HELP)
        each.add_argument("--write", action="store_true", help="change the files, too")
    complete = command("complete", "complete:complete", "suggest the rest of a line")
    complete.add_argument("place", metavar="FILE:LINE:COLUMN", help="the cursor, counted from 1")
    complete.add_argument(
        "--top", type=int, choices=range(1, 11), metavar="N", help="list N ways to end the line"
    )
    for each in (doc, body, complete):
        each.add_argument(
            "--no-index",
            dest="index",
            action="store_false",
            default=None,
            help="ignore the other files",
        )
    add_doc_flags(doc)
    body.add_argument(
        "--run-examples",
        action="store_true",
        help="run the docstring's >>> examples, and write only a body that passes them",
    )
    search = command("search", "search:search", "find code by a question in plain English")
    search.add_argument("query", nargs="+", metavar="QUERY")
    search.add_argument("--top", type=int, default=10, metavar="N", help="results (default: 10)")
    search.add_argument("--json", action="store_true", help="print them as JSON")
    command("index", "search:index", "index the workspace fully")
    command("setup", "setup:setup", "download and build the model now")
    command("doctor", "doctor:doctor", "check the device, the model and the cache")
    serve = command("serve", "serve:serve", "run the language server on standard input and output")
    serve.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
    return parser


def _model(name: str) -> str:
    from defscribe.models.install.registry import SHORT_NAMES  # `--check` starts faster without.

    is_path = name.startswith(".") or any(Path(name).glob("*config.json"))
    return str(Path(name).resolve()) if is_path and name.lower() not in SHORT_NAMES else name


def _folder(name: str) -> Path:
    if not Path(name).is_dir():
        raise argparse.ArgumentTypeError(f"{name} is not a folder")
    return Path(name).resolve()
