"""`doc --interactive`: let the user accept, skip, edit or refuse each docstring."""

import ast
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from defscribe.cli.edit import Change, Work
from defscribe.cli.terminal import printable, shown_path
from defscribe.errors import DefscribeError
from defscribe.features.verify import verified_text
from defscribe.python_file import PythonFile
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.text import LINE_END, Edit


class Interview:
    """Asks about each change on standard error, and reads the answers from standard input.

    Attributes:
        is_over: Whether the user has quit. What was accepted until then is kept.
    """

    def __init__(self) -> None:
        self.is_over = False

    def review(
        self, file: PythonFile, change: Change, do: Callable[[Work], Change]
    ) -> Change | None:
        """Return the change as the user accepts it, or None. `do` has the model do some work."""
        attempt, draft = 0, ""
        while not self.is_over:
            _show(file, change)
            answer = _ask(can_write_again=change.again is not None)
            if answer == "a":
                return change
            if answer == "s":
                return None
            try:
                if answer == "e":
                    # A draft that was refused is opened again, so that no typing is lost.
                    draft = _edited_by_user(draft or _literal_in(file, change.edits[0]))
                    change, draft = _with_literal(file, change, draft), ""
                elif answer == "w" and change.again:
                    attempt += 1
                    change = do(change.again(attempt))
                else:
                    self.is_over = True
            except DefscribeError as error:
                _tell(f"defscribe: {error}")
        return None


def _tell(text: str) -> None:
    lines = (printable(line.expandtabs(4)) for line in text.split("\n"))
    print("\n".join(lines), file=sys.stderr)


def _show(file: PythonFile, change: Change) -> None:
    diff = file.diff(file.module.edited(change.edits), shown_path(file.path))
    _tell("\n" + LINE_END.sub("\n", diff.decode(file.encoding, "replace")).rstrip())
    if change.note:
        _tell(change.note)


def _ask(can_write_again: bool) -> str:
    """Return the first letter of the user's choice. The end of the input means to quit."""
    choices = ["accept", "skip", "edit", *(["write again"] if can_write_again else []), "quit"]
    while True:
        menu = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
        print(f"{menu}? ", end="", file=sys.stderr, flush=True)
        try:
            answer = input().strip().lower()
        except (EOFError, KeyboardInterrupt):
            return "q"
        if answer and any(choice.startswith(answer) for choice in choices):
            return answer[0]


def _literal_in(file: PythonFile, edit: Edit) -> str:
    """Return the docstring that an edit writes, with the indentation that it will have."""
    before = file.module.text[file.module.line_start(edit.start) : edit.start] + edit.text
    indent = LINE_END.split(before[: len(before) - len(edit.text.lstrip())])[-1]
    return LINE_END.sub("\n", indent + edit.text.strip()) + "\n"


def _edited_by_user(text: str) -> str:
    """Return a text after the user's own editor has had it."""
    fallback = "notepad" if os.name == "nt" else "vi"
    program = os.environ.get("VISUAL") or os.environ.get("EDITOR") or fallback
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "docstring.py")
        path.write_text(text, "utf-8")
        try:
            words = [word.strip('"') for word in shlex.split(program, posix=os.name != "nt")]
            subprocess.run([*words, path], check=True)
            return path.read_text("utf-8-sig")
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise DefscribeError(f"the editor `{program}` failed: {error}") from error


def _with_literal(file: PythonFile, change: Change, draft: str) -> Change:
    """Return a change that writes the user's docstring in the place of the proposed one."""
    literal, [edit] = draft.strip(), change.edits
    match parse_python(literal):
        case ast.Module(body=[ast.Expr(value=ast.Constant(value=str(words)) as node)]):
            is_alone = words.strip() and ast.get_source_segment(literal, node) == literal
        case _:
            is_alone = False
    if not is_alone:
        raise DefscribeError("the text must be one string in quotes; edit it again")
    if not file.module.can_hold(literal):
        raise DefscribeError(f"the text cannot be saved as {file.encoding}; edit it again")
    text = edit.text.replace(edit.text.strip(), literal.replace("\n", file.module.newline), 1)
    edits = [replace(edit, text=text)]
    verified_text(file.module, edits)
    return replace(change, edits=edits)
