"""The program that runs one candidate's examples. It imports nothing of defscribe.

It reads a JSON object from standard input, and its exit status is the verdict.
"""

import ast
import contextlib
import doctest
import io
import json
import sys
from typing import Any

PASSED, FAILED, BROKEN = 40, 41, 42
MEMORY_BYTES = 512 * 2**20

_REFUSED_EVENTS = ("socket.", "subprocess.", "ctypes.", "shutil.", "os.")
_NEEDED_FOR_IMPORTS = ("os.listdir", "os.scandir")


def _limit() -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        # The limit on time also ends a loop whose parent has died.
        for kind, most in (
            (resource.RLIMIT_CPU, 10),
            (resource.RLIMIT_FSIZE, 0),
            (resource.RLIMIT_AS, MEMORY_BYTES),
        ):
            resource.setrlimit(kind, (most, most))

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        is_foreign_file = event == "open" and not str(arguments[0]).endswith((".py", ".pyc"))
        is_write = event == "open" and arguments[1] not in ("r", "rb")
        if (
            is_foreign_file
            or is_write
            or (event.startswith(_REFUSED_EVENTS) and event not in _NEEDED_FOR_IMPORTS)
        ):
            raise PermissionError(event)

    sys.addaudithook(refuse)


def _holds(source: str, want: str, error: str | None, scope: dict[str, Any]) -> bool:
    printed, value = io.StringIO(), None
    is_expression = isinstance(ast.parse(source).body[-1], ast.Expr) and source.count("\n") == 1
    try:
        with contextlib.redirect_stdout(printed):
            if is_expression and len(ast.parse(source).body) == 1:
                if (value := eval(source, scope)) is not None:
                    print(repr(value))
            else:
                exec(compile(source, "<example>", "single"), scope)
    except Exception as raised:
        # Nobody could guess the very words of a message.
        return error is not None and error.partition(":")[0].strip().endswith(type(raised).__name__)
    if error is not None:
        return False
    if not want.strip():
        return value is not False  # `>>> f(1) == 2` is a common way to write an example.
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    if doctest.OutputChecker().check_output(want, printed.getvalue(), flags):
        return True
    try:
        return is_expression and bool(ast.literal_eval(want.strip()) == value)
    except (ValueError, SyntaxError):
        return False


def _main() -> int:
    job = json.load(sys.stdin)
    _limit()
    scope = vars(sys.modules.setdefault("candidate", type(sys)("candidate")))
    try:
        exec(job["program"], scope)
    except Exception:
        return BROKEN
    return (
        PASSED
        if all(_holds(source, want, error, scope) for source, want, error in job["examples"])
        else FAILED
    )


if __name__ == "__main__":
    sys.exit(_main())
