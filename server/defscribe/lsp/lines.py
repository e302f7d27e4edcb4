"""The line model, on a thread of its own, so that it answers while the large model is busy."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from defscribe.errors import DefscribeError
from defscribe.lsp.documents import Document, Documents
from defscribe.lsp.index import Index
from defscribe.syntax.text import Edit

if TYPE_CHECKING:
    from defscribe.index.workspace_index import WorkspaceIndex
    from defscribe.lines.completer import LineCompleter
    from defscribe.lines.context import ProjectCode

# Other open documents, and another window's work, reach the matches after this long at most.
_FRESH_SECONDS = 20


class Lines:
    """Suggestions for the rest of a line. The project's code is gathered in the background."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._thread = ThreadPoolExecutor(1, "lines")
        self._completer: LineCompleter | None = None
        self._project: ProjectCode | None = None
        self._gathering: asyncio.Task[None] | None = None
        self._gathered_for: tuple[str, int] | None = None
        self._gathered_at = 0.0

    async def ghost_text(self, documents: Documents, document: Document, edit: Edit) -> str:
        """Return the suggestion after an edit; "" if the document changes while this waits."""

        def work(completer: LineCompleter) -> list[str]:
            if documents.get(document.uri) is not document:
                return [""]
            text, offset = document.module.edited([edit]), edit.start + len(edit.text)
            return [completer.ghost_text(text, offset, document.key, self._project)]

        return (await self._run(documents, document, work))[0]

    async def alternatives(
        self, documents: Documents, document: Document, offset: int
    ) -> list[str]:
        """Return the best few ways to finish a line."""
        text, key = document.text, document.key
        return await self._run(
            documents,
            document,
            lambda completer: completer.alternatives(text, offset, key, self._project),
        )

    def prepare(self, documents: Documents, document: Document) -> None:
        """Load the model, and gather the project's code around a document if that is due."""
        if self._gathering and not self._gathering.done():
            return
        is_old = time.monotonic() - self._gathered_at > _FRESH_SECONDS
        if is_old or self._gathered_for != (document.key, self._index.version):
            self._thread.submit(self._load_completer)
            self._gathering = asyncio.create_task(self._gather(documents, document))

    def close(self) -> None:
        """Stop the thread."""
        self._thread.shutdown(cancel_futures=True)

    async def _run(
        self, documents: Documents, document: Document, work: Callable[[LineCompleter], list[str]]
    ) -> list[str]:
        job = self._thread.submit(lambda: work(self._load_completer()))
        try:
            return await asyncio.wrap_future(job)
        finally:
            self.prepare(documents, document)

    def _load_completer(self) -> LineCompleter:
        # NumPy takes long to import, and `initialize` must be answered at once.
        from defscribe.lines.completer import LineCompleter

        self._completer = self._completer or LineCompleter()
        return self._completer

    async def _gather(self, documents: Documents, document: Document) -> None:
        def gather(index: WorkspaceIndex) -> ProjectCode:
            from defscribe.lines.context import project_around

            return project_around(index, document.key)

        await self._index.searchable(_FRESH_SECONDS, may_rescan=False)
        self._gathered_for = document.key, self._index.version
        self._gathered_at = time.monotonic()
        if self._index.roots is None:
            self._project = None
            return
        others = {key: each for key, each in documents.by_key().items() if key != document.key}
        with suppress(DefscribeError):
            self._project = await self._index.use(gather, others)
