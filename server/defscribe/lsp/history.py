"""Earlier texts of an open document, which show whether a parameter was renamed."""

import time
from collections import deque
from collections.abc import Iterator

from defscribe.syntax.module import Module

_PAUSE_SECONDS = 1
_MOST_TEXTS = 50
_MOST_CHARACTERS = 5_000_000


class History:
    """The text that a document was opened with, and its text before each run of typing."""

    def __init__(self, opened: str) -> None:
        self._opened = opened
        self._texts: deque[str] = deque(maxlen=_MOST_TEXTS)
        self._last_line: int | None = None
        self._last_time = 0.0

    def record(self, text: str, line: int | None) -> None:
        """Note the text before a change to one line, or with None, to the whole document."""
        is_same_run = line is not None and line == self._last_line
        if not is_same_run or time.monotonic() - self._last_time > _PAUSE_SECONDS:
            self._texts.append(text)
            while sum(map(len, self._texts)) > _MOST_CHARACTERS:
                self._texts.popleft()
        self._last_line, self._last_time = line, time.monotonic()

    def versions(self) -> Iterator[Module]:
        """Return the versions so far, the newest first. Each is parsed only when it is reached."""
        return map(Module, [*reversed(self._texts), self._opened])
