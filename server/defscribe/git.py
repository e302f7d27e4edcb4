"""Read what a file was at some revision. Nothing that a repository configures is run."""

import os
import subprocess
from importlib.util import decode_source
from pathlib import Path


def committed_text(path: Path, revision: str = "HEAD") -> str | None:
    """Return a file's text at a revision; None if git or that version of the file is not there."""
    path = path.resolve()
    try:
        # `cat-file` applies no filter and no hook.
        return decode_source(_git(path.parent, "cat-file", "blob", f"{revision}:./{path.name}"))
    except (OSError, subprocess.CalledProcessError, SyntaxError, UnicodeError):
        return None


def commit_of(folder: Path, revision: str) -> str | None:
    """Return the hash of a revision's commit; None if there is no git, repository or commit."""
    try:
        found = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except (OSError, subprocess.CalledProcessError):
        return None
    return found.decode().strip()


def _git(folder: Path, *arguments: str) -> bytes:
    # A partial clone must not fetch what it lacks.
    return subprocess.run(
        ["git", "-C", str(folder), "-c", "protocol.allow=never", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        env=os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""},
    ).stdout
