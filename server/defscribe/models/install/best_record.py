"""What the set-up of `best` found on this machine, kept so that no later run has to ask again."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from defscribe.cache import cache_folder

# A docstring that takes longer than this is better left to the standard model.
QUICK_SECONDS = 3


@dataclass(frozen=True)
class BestRecord:
    """The outcome of setting `best` up.

    Attributes:
        fallback_reason: Why the preferred model is not used; empty if it is.
        seconds: How long a request of a docstring's size took.
    """

    fallback_reason: str
    seconds: float

    @property
    def is_quick(self) -> bool:
        """Whether `best` is quick enough to write docstrings."""
        return self.seconds < QUICK_SECONDS


def record_path() -> Path:
    """Return the record's file.

    It is outside the `models` folder, so that caches can share their builds, as the tests' does
    with the user's, and yet not share the choice of model.
    """
    return cache_folder() / "best.json"


def read_record() -> BestRecord | None:
    """Return the record, or None if `best` was never set up or the record is damaged."""
    try:
        fields = json.loads(record_path().read_bytes())
        return BestRecord(str(fields["fallback_reason"]), float(fields["seconds"]))
    except (OSError, ValueError, LookupError, TypeError):
        return None


def write_record(record: BestRecord) -> None:
    """Replace the record in one step, since a running server reads it at any time."""
    partial = record_path().with_suffix(".partial")
    partial.write_text(json.dumps(asdict(record)) + "\n")
    partial.replace(record_path())
