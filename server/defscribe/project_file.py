"""Read a project's configuration files, which are untrusted input."""

from pathlib import Path

MAX_BYTES = 1_000_000


def read_project_file(path: Path) -> str:
    """Return a file's text; "" if it is missing, or is a link to something like a device.

    Raises:
        OSError: If it cannot be read.
        ValueError: If it is too large.
    """
    if not path.is_file():
        return ""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
    return path.read_text("utf-8-sig", "replace")
