"""Read and write Python files so that every byte outside an edit stays."""

import difflib
import io
import os
import shutil
import stat
import tempfile
import tokenize
import zlib
from pathlib import Path

from defscribe.errors import DefscribeError
from defscribe.syntax.module import MAX_CHARACTERS, Module

_NO_NEWLINE = b"\n\\ No newline at end of file\n"


class PythonFile:
    """A file as it was when it was read.

    Raises:
        DefscribeError: If it is too large, or not text in the encoding that it declares.
        OSError: If it cannot be read.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DefscribeError("this is not a plain file")
        if status.st_size > MAX_CHARACTERS:
            raise DefscribeError(f"the file is larger than {MAX_CHARACTERS:,} bytes")
        self._data = path.read_bytes()
        try:
            lines = iter(self._data.splitlines(keepends=True))
            self.encoding = tokenize.detect_encoding(lambda: next(lines, b""))[0]
            text = self._data.decode(self.encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise DefscribeError(
                f"Python cannot read this as text ({error}); save it as UTF-8"
            ) from error
        if "\0" in text:
            raise DefscribeError("this is not Python source: it has null bytes; save it as UTF-8")
        if text.encode(self.encoding) != self._data:
            raise DefscribeError(f"writing it as {self.encoding} again would change other bytes")
        self.module = Module(text)

    def diff(self, text: str, name: str) -> bytes:
        """Return the unified diff to a new text, in the file's own bytes so that it applies."""
        old = io.BytesIO(self._data).readlines()
        new = io.BytesIO(text.encode(self.encoding)).readlines()
        label = os.fsencode(name)
        if " " in name:
            label += b"\t"  # Otherwise `patch` takes the name to end at the space.
        lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + label, b"b/" + label)
        return b"".join(line if line.endswith(b"\n") else line + _NO_NEWLINE for line in lines)

    def write(self, text: str) -> None:
        """Replace the file in one step, keeping its permissions and any symbolic link to it.

        Raises:
            DefscribeError: If it is read-only or was changed since it was read.
        """
        path, data = self.path.resolve(), text.encode(self.encoding)
        status = path.stat()
        if not os.access(path, os.W_OK) or not status.st_mode & 0o222:
            raise DefscribeError("the file is read-only, so it was not changed")
        prefix = f".defscribe-{zlib.crc32(os.fsencode(path.name)):08x}-"
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=prefix, suffix=".tmp")
        temporary = Path(name)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            if path.read_bytes() != self._data:
                raise DefscribeError("the file changed meanwhile, so it was not written")
            made = temporary.stat()
            has_other_owner = (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid)
            if status.st_nlink > 1 or has_other_owner:
                self._overwrite(path, data)  # A new file would lose its other names or its owner.
            else:
                shutil.copymode(path, temporary)
                temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
        for leftover in path.parent.glob(f"{prefix}*.tmp"):  # From a run that was killed.
            leftover.unlink(missing_ok=True)

    def _overwrite(self, path: Path, data: bytes) -> None:
        """Write in place, and put the old bytes back if that is cut short."""

        def put(content: bytes) -> None:
            with path.open("r+b") as file:
                file.write(content)
                file.truncate()

        try:
            put(data)
        except BaseException:
            put(self._data)
            raise
