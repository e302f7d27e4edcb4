"""What the commands share: their settings, and how they show paths, progress and text."""

import sys
from argparse import Namespace
from pathlib import Path

from defscribe.settings import Settings, settings_for


class TerminalProgress:
    """Prints a line that updates itself in a terminal, and a line at each quarter elsewhere."""

    def __init__(self, only_in_terminal: bool = False) -> None:
        self._only_in_terminal = only_in_terminal
        self._shown: object = None

    def __call__(self, stage: str, share: float) -> None:
        """Show that a share of a stage is done."""
        is_terminal = sys.stderr.isatty()
        percentage = int(share * 100) if is_terminal else int(share * 4) * 25
        if self._shown != (stage, percentage) and (is_terminal or not self._only_in_terminal):
            self._shown = (stage, percentage)
            line = f"{stage}: {percentage}%"
            if is_terminal:
                line = "\x1b[K" + (line + "\r") * (percentage < 100)
            print(line, end="" if is_terminal else "\n", file=sys.stderr, flush=True)


def settings_from(arguments: Namespace, folder: Path | None = None) -> Settings:
    """Return the settings for the files in a folder, or for the workspace."""
    flags = {
        key: getattr(arguments, key) for key in ("style", "line_length", "model", "device", "index")
    }
    return settings_for(folder or arguments.root or Path.cwd(), flags, "the command line")


def shown_path(path: Path) -> str:
    """Return a path from the current folder if it is below that, and else in full."""
    path = path.absolute()
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def printable(text: str) -> str:
    """Return text from a file with nothing in it that a terminal would act on."""
    return "".join(character if character.isprintable() else "?" for character in text)
