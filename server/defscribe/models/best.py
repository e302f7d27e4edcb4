"""Set up `best`: try the preferred model, fall back if need be, and time the one that is kept."""

import time
from pathlib import Path

from defscribe.errors import DefscribeError
from defscribe.models.decoding import Request
from defscribe.models.install.best_record import BestRecord, read_record, record_path, write_record
from defscribe.models.install.registry import BEST_FALLBACK, BEST_PREFERRED, SHORT_NAMES
from defscribe.models.install.setup import DiskFullError, install
from defscribe.models.install.store import Build
from defscribe.models.runtime.engine import Engine
from defscribe.progress import Progress, exclusively

# Code that even the smallest model finishes rightly, and what the rest of its line must contain.
_SELF_TEST = {
    'def add(a, b):\n    """Return the sum of a and b."""\n    return': "a + b",
    'def is_even(number):\n    """Tell whether a number is even."""\n    return': "number % 2",
    'RETRY_LIMIT = 47\n\n\ndef get_retry_limit():\n    """Return the limit."""\n    return': (
        "RETRY_LIMIT"
    ),
}
_ANSWER_TOKENS = 12

# A request of a usual docstring's size: a function of ten lines, and three short sentences.
_TIMED_CODE = """\
def load_prices(path, currency="EUR"):
    prices = {}
    with open(path, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["currency"] != currency:
                continue
            prices[row["item"]] = Decimal(row["price"])
    if not prices:
        raise ValueError(f"{path} has no prices in {currency}")
    return prices
"""
_TIMED_ROWS = 3
_TIMED_TOKENS = 14


class _UnusableModelError(DefscribeError):
    """A model cannot be fetched, built or loaded, or it fails the self-test."""


def set_up_best(progress: Progress, device: str) -> None:
    """Make `best` ready and time it. Once it has fallen back, it keeps to the fallback.

    Raises:
        DefscribeError: If neither model can be set up. Nothing new is remembered then.
    """
    with exclusively(
        record_path().with_suffix(".lock"),
        lambda: progress("Waiting for another defscribe to set the model up", 0),
    ):
        record = read_record()
        reason = record.fallback_reason if record else ""
        engine = None
        if not reason:
            try:
                engine = _preferred_engine(progress, device)
            except _UnusableModelError as error:
                reason = str(error)
        if not engine:
            engine = _load(install(SHORT_NAMES[BEST_FALLBACK], progress), device)
        progress("Timing the model", 0)
        write_record(BestRecord(reason, _docstring_seconds(engine)))
        progress("Timing the model", 1)


def passes_self_test(engine: Engine) -> bool:
    """Tell whether a model finishes some trivial functions, as one that was built wrongly won't."""
    for code, expected in _SELF_TEST.items():
        *prompt, last = engine.tokenizer.chat("Write this Python function.", f"```python\n{code}")
        request = Request(prompt, [[last]], lambda row, text: "\n" in text, _ANSWER_TOKENS)
        if expected not in engine.decode(request)[0].text:
            return False
    return True


def _preferred_engine(progress: Progress, device: str) -> Engine:
    model = SHORT_NAMES[BEST_PREFERRED]
    try:
        folder = install(model, progress)
    except DiskFullError:
        raise  # The fallback is larger still.
    except DefscribeError as error:
        raise _UnusableModelError(str(error)) from error
    progress("Testing the model", 0)
    engine = _load(folder, device)
    if not passes_self_test(engine):
        Build(model).remove()
        raise _UnusableModelError(f"{model} failed its self-test")
    return engine


def _load(folder: Path, device: str) -> Engine:
    try:
        return Engine(folder, device)
    except (OSError, RuntimeError, ValueError) as error:
        raise _UnusableModelError(f"the model in {folder} does not load: {error}") from error


def _docstring_seconds(engine: Engine) -> float:
    *prompt, last = engine.tokenizer.chat(f"Explain this function.\n{_TIMED_CODE}", "It")
    # The first computation is slower than all later ones, so it is not the one that is timed.
    engine.decode(Request(prompt[:1], [[last]], lambda row, text: True, 1))
    start = time.perf_counter()
    engine.decode(Request(prompt, [[last]] * _TIMED_ROWS, lambda row, text: False, _TIMED_TOKENS))
    return round(time.perf_counter() - start, 2)
