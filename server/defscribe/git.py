"""Read what a file was at some revision. Nothing that a repository configures is run."""

import os
import subprocess
from importlib.util import decode_source
from pathlib import Path


def committed_text(path: Path, revision: str = "HEAD") -> str | None:
    """Return a file's text at a revision; None if git or that version of the file is not there."""
    path = path.resolve()
    # `cat-file` applies no filter and no hook. A partial clone must not fetch what it lacks.
    command = ["git", "-C", str(path.parent), "-c", "protocol.allow=never", "cat-file", "blob"]
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(
            [*command, f"{revision}:./{path.name}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            env=environment,
        )
        return decode_source(done.stdout)
    except (OSError, subprocess.CalledProcessError, SyntaxError, UnicodeError):
        return None
