"""The program that runs one candidate's examples. It imports nothing of defscribe.

It reads a program and a docstring as JSON from standard input. It prints the name of a `Verdict`
and its cause as JSON.
"""

import contextlib
import doctest
import io
import json
import sys
import traceback
from types import ModuleType
from typing import Any

MEMORY_BYTES = 512 * 2**20

_MODULE_NAME = "candidate"
_REFUSED_EVENTS = ("socket.", "subprocess.", "ctypes.", "shutil.", "os.")
_NEEDED_FOR_IMPORTS = ("os.listdir", "os.scandir")
_LONGEST_QUOTE = 80


class _RefusedError(PermissionError):
    """The code tried to reach a file, a process or the network."""


def _set_limits() -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        # The limit on time also ends a loop whose parent has died.
        for kind, limit in (
            (resource.RLIMIT_CPU, 10),
            (resource.RLIMIT_FSIZE, 0),
            (resource.RLIMIT_AS, MEMORY_BYTES),
        ):
            resource.setrlimit(kind, (limit, limit))


def _refuse_outside_access(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        path, mode = arguments[:2]
        if not str(path).endswith((".py", ".pyc")) or mode not in ("r", "rb"):
            raise _RefusedError(event)
    elif event.startswith(_REFUSED_EVENTS) and event not in _NEEDED_FOR_IMPORTS:
        raise _RefusedError(event)


def _quoted(text: str) -> str:
    line = text.strip().replace("\n", "\\n")
    if len(line) > _LONGEST_QUOTE:
        line = line[:_LONGEST_QUOTE] + "..."
    return f"`{line}`" if line else "nothing"


def _described(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error))


def _is_of_class(error: BaseException, expected: str, ignore_module: bool) -> bool:
    """Tell whether an exception has the class that the last line of a traceback names."""
    module, _, name = expected.partition("\n")[0].partition(":")[0].strip().rpartition(".")
    kind = type(error)
    if name != kind.__name__:
        return False
    # The file's own classes have another module here than they have in the project.
    return ignore_module or not module or kind.__module__ in (module, _MODULE_NAME)


def _judge_exception(
    example: doctest.Example, expected: str | None, error: BaseException
) -> tuple[str, str]:
    raised = f"{_quoted(example.source)} raised {_quoted(_described(error))}"
    ignore_detail = example.options.get(doctest.IGNORE_EXCEPTION_DETAIL, False)
    if expected and _is_of_class(error, expected, ignore_detail):
        flags = sum(flag for flag, is_on in example.options.items() if is_on)
        wanted, got = (text.partition(":")[2] for text in (expected, _described(error)))
        if ignore_detail or doctest.OutputChecker().check_output(wanted, got, flags):
            return "PASSED", ""
        return "PASSED", f"{raised}: the right class, but doctest will want the example's message"
    # A body with an undefined name never gets here, so the name is missing from the set-up.
    if type(error) in (NameError, _RefusedError):
        return "UNTESTED", raised
    return "FAILED", raised


def _run_examples(docstring: str, scope: dict[str, Any]) -> tuple[str, str]:
    test = doctest.DocTestParser().get_doctest(docstring, scope, _MODULE_NAME, None, None)
    runner = doctest.DebugRunner(verbose=False)
    examples, remark = test.examples, ""
    for example in examples:
        test.examples = [example]
        # Doctest hands over an exception only if it expects none.
        expected, example.exc_msg = example.exc_msg, None
        try:
            runner.run(test, clear_globs=False)
        except doctest.DocTestFailure as failure:
            got, wanted = _quoted(failure.got), _quoted(expected or example.want)
            return "FAILED", f"{_quoted(example.source)} gave {got} instead of {wanted}"
        except doctest.UnexpectedException as unexpected:
            verdict, detail = _judge_exception(example, expected, unexpected.exc_info[1])
            if verdict != "PASSED":
                return verdict, detail
            remark = remark or detail
    return "PASSED", remark


def _run(program: str, docstring: str) -> tuple[str, str]:
    # Dataclasses look their module up by name.
    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    try:
        exec(program, vars(module))
    except (Exception, SystemExit) as error:
        return "UNTESTED", f"the code that it needs raised {_quoted(_described(error))}"
    return _run_examples(docstring, vars(module))


def _main() -> None:
    job = json.load(sys.stdin)
    _set_limits()
    sys.addaudithook(_refuse_outside_access)
    with contextlib.redirect_stdout(io.StringIO()):
        outcome = _run(job["program"], job["docstring"])
    print(json.dumps(outcome))


if __name__ == "__main__":
    _main()
