"""Which model a value of the `model` setting stands for on this machine, and why."""

from defscribe.models.install.best_record import QUICK_SECONDS, read_record
from defscribe.models.install.registry import (
    BEST,
    BEST_FALLBACK,
    BEST_PREFERRED,
    SHORT_NAMES,
    find_model,
)
from defscribe.models.install.store import Build
from defscribe.settings import AUTO_MODEL, DEFAULT_MODEL


def resolve(name: str) -> str:
    """Return the name of the model to run: `best` or the standard model for "auto"."""
    if name.lower() == AUTO_MODEL:
        record = read_record()
        return BEST if record and record.is_quick and is_ready(BEST) else DEFAULT_MODEL
    return BEST if name.lower() == BEST else name


def find_build(name: str) -> Build:
    """Return the build for a value of the `model` setting, whether or not it is ready."""
    return Build(find_model(resolve(name)))


def is_ready(name: str, thorough: bool = False) -> bool:
    """Tell whether a value of the `model` setting can run with no set-up."""
    # A build that was made under its own name has not been through the self-test.
    if name.lower() == BEST and not read_record():
        return False
    return find_build(name).is_ready(thorough)


def best_download() -> str:
    """Say what setting `best` up may fetch, in words that cover the worst case."""
    preferred, fallback = SHORT_NAMES[BEST_PREFERRED], SHORT_NAMES[BEST_FALLBACK]
    record = read_record()
    if record and record.fallback_reason:
        return f"at most {fallback.megabytes:,} MB"
    both = (preferred.megabytes or 0) + (fallback.megabytes or 0)
    return f"{preferred.megabytes:,} MB, or at most {both:,} MB if its fallback is needed"


def describe_best() -> str:
    """Say which model `best` is and how quick, or else how to get it."""
    record = read_record()
    if not record or not is_ready(BEST):
        state = "needs to be set up again" if record else "is not installed"
        return (
            f"`best`, a larger model, {state}; "
            f"`defscribe setup --model best` does that ({best_download()})"
        )
    speed = f"{record.seconds:.1f} s for a docstring here"
    if record.fallback_reason:
        return f"`best` is {find_model(BEST)} ({speed}), because {record.fallback_reason}"
    return f"`best` is {find_model(BEST)} ({speed})"


def explain_choice(name: str) -> str:
    """Say which model writes docstrings for a value of the `model` setting, and why."""
    if name.lower() != AUTO_MODEL:
        reason = "the `model` setting names it"
    elif resolve(name) == BEST:
        reason = f"it takes under {QUICK_SECONDS} s for one here"
    elif is_ready(BEST):
        reason = f"`best` takes {QUICK_SECONDS} s or more for one here"
    else:
        reason = "it is the standard model"
    return f"`{resolve(name)}` writes the docstrings, as {reason}"
