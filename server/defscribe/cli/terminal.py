"""What the commands share: their settings, and how they show paths, progress and text."""

import sys
from argparse import Namespace
from pathlib import Path

from defscribe.settings import Settings, settings_for

_ERASE_LINE = "\x1b[K"


class TerminalProgress:
    """Prints a line that updates itself in a terminal, and a line at each quarter elsewhere."""

    def __init__(self, only_in_terminal: bool = False) -> None:
        self._only_in_terminal = only_in_terminal
        self._shown: object = None

    def __call__(self, stage: str, share: float) -> None:
        """Show that a share of a stage is done."""
        is_terminal = sys.stderr.isatty()
        if self._only_in_terminal and not is_terminal:
            return
        percentage = int(share * 100) if is_terminal else int(share * 4) * 25
        if self._shown == (stage, percentage):
            return
        self._shown = (stage, percentage)
        if not is_terminal:
            text = f"{stage}: {percentage}%\n"
        elif percentage < 100:
            text = f"{_ERASE_LINE}{stage}: {percentage}%\r"
        else:
            text = _ERASE_LINE
        print(text, end="", file=sys.stderr, flush=True)


def settings_from(arguments: Namespace, folder: Path | None = None) -> Settings:
    """Return the settings for the files in a folder, or for the workspace."""
    flags = {
        key: getattr(arguments, key) for key in ("style", "line_length", "model", "device", "index")
    }
    return settings_for(folder or arguments.root or Path.cwd(), flags, "the command line")


def shown_path(path: Path) -> str:
    """Return a path from the current folder if it is below that, and else in full."""
    path = path.absolute()
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_posix()


def printable(text: str) -> str:
    """Return text from a file with nothing in it that a terminal would act on."""
    return "".join(character if character.isprintable() else "?" for character in text)
