"""The `complete` command."""

import re
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from defscribe.cli.context import Context
from defscribe.cli.terminal import settings_from
from defscribe.errors import DefscribeError
from defscribe.lines.completer import LineCompleter
from defscribe.python_file import PythonFile


def complete(arguments: Namespace) -> int:
    """Print the suggestion for a cursor, or the best few ways to finish its line."""
    place = re.fullmatch(r"(.+):([1-9]\d{0,8}):([1-9]\d{0,8})", arguments.place)
    if not place:
        raise DefscribeError(f"{arguments.place!r} is not FILE:LINE:COLUMN, counted from 1")
    path, line = Path(place[1]), int(place[2]) - 1
    try:
        file = PythonFile(path)
    except (DefscribeError, OSError) as error:
        raise DefscribeError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    module = file.module
    if line > module.line_of(len(module.text)):
        raise DefscribeError(f"{path} has no line {line + 1}")
    with closing(Context(arguments.root or Path.cwd())) as context:
        context.enter(file, settings_from(arguments, path.resolve().parent))
        project = context.project_code()
    offset = module.offset(line, int(place[3]) - 1)
    completer, key = LineCompleter(), str(path.resolve())
    if arguments.top:
        for text in completer.alternatives(module.text, offset, key, project, arguments.top):
            print(text)
    elif text := completer.ghost_text(module.text, offset, key, project):
        print(text)
    return 0
