"""What running a docstring's examples can come to."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    """The words with which a message about examples starts."""

    PASSED = "passed its examples"
    FAILED = "failed its examples"
    UNTESTED = "could not be tested"


@dataclass(frozen=True)
class Outcome:
    """The verdict on one body, with its cause or with a remark."""

    verdict: Verdict
    detail: str = ""


class UntestableError(Exception):
    """The examples cannot be run, for the reason in the message."""
