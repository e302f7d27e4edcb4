"""Every feature through the server, on a function by itself and at the end of a long file."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

from model_export.bench.editor import Editor
from model_export.bench.functions import Sample
from model_export.bench.timing import wait_until_idle

_ROUNDS = 3
_REST_SECONDS = 1.2
_COMMENT = "# Return the {} longest words of a text\n"
_STUB = 'def times_{0}(x):\n    """Return x times {0}.\n\n    >>> times_{0}(1)\n    {0}\n    """\n'


class _Probe:
    """A document with something new at its end. Each method leads up to a request, and makes it."""

    def __init__(self, editor: Editor, uri: str, above: str, sample: Sample, number: int) -> None:
        self._editor, self._uri, self._above, self._number = editor, uri, above, number
        function = sample.function
        self._header = function.excerpt(function.header.start, function.header.end)
        self._body = function.excerpt(function.header.end, function.end) + "\n"
        self._query = sample.docstring.partition("\n")[0]

    async def list_actions(self) -> float:
        self._type(self._header + self._body)
        return await _timed(self._editor.actions(self._uri, self._place()["position"]))

    async def hover(self) -> float:
        self._type(self._header + self._body)
        return await _timed(self._editor.request("textDocument/hover", self._place()))

    async def prefetched_hover(self) -> float:
        await self._rest()
        return await _timed(self._editor.request("textDocument/hover", self._place()))

    async def prefetched_docstring(self) -> float:
        await self._rest()
        return await self._act("docstring")

    async def completion_after_quotes(self) -> float:
        return await self._complete(f'{self._header}\n    """', self._body)

    async def half_written_docstring(self) -> float:
        return await self._complete(f'{self._header}\n    """{self._query[:8]}', self._body)

    async def update_docstring(self) -> float:
        self._type(f'{self._header}\n    """Do it."""{self._body}')
        return await self._act("docstring")

    async def tested_body(self) -> float:
        self._type(_STUB.format(self._number + 2))
        return await self._act("body.tested")

    async def function_from_a_comment(self) -> float:
        self._type(_COMMENT.format(self._number + 2))
        return await self._act("function")

    async def rest_of_a_line(self) -> float:
        return await self._complete(self._header + self._body + "    return s", "")

    async def search(self) -> float:
        self._type(self._header + self._body)
        return await _timed(self._editor.request("defscribe/search", {"query": self._query}))

    def _type(self, code: str) -> None:
        self._editor.replace(self._uri, len(self._above), len(self._editor.texts[self._uri]), code)

    def _place(self) -> dict[str, Any]:
        return self._editor.at(self._uri, len(self._above) + self._header.index("def ") + 4)

    async def _rest(self) -> None:
        self._editor.configure(prefetch=True)
        await self.list_actions()
        await asyncio.sleep(_REST_SECONDS)
        await wait_until_idle(self._editor)
        self._editor.configure(prefetch=False)
        await wait_until_idle(self._editor, _REST_SECONDS / 2)

    async def _act(self, what: str) -> float:
        position = self._place()["position"]
        return await _timed(self._editor.act(self._uri, position, f"refactor.rewrite.{what}"))

    async def _complete(self, before: str, after: str) -> float:
        self._type(before + after)
        return await _timed(self._editor.ghost_text(self._uri, len(self._above + before)))


_FEATURES: list[Callable[[_Probe], Awaitable[float]]] = [
    method for name, method in vars(_Probe).items() if not name.startswith("_")
]


async def time_features(editor: Editor, large: Path, samples: Iterator[Sample]) -> None:
    """Print each feature's median time. Every request follows a change, and is for new code."""
    texts_above = {"untitled:small": "", large.as_uri(): large.read_text("utf-8") + "\n\n"}
    times: dict[str, list[float]] = {}
    for uri, above in texts_above.items():
        editor.open(uri, above)
        for feature in _FEATURES:
            seconds = []
            for number in range(_ROUNDS):
                await wait_until_idle(editor)
                seconds.append(await feature(_Probe(editor, uri, above, next(samples), number)))
            times.setdefault(feature.__name__, []).append(1000 * statistics.median(seconds))
        editor.close(uri)
    lines = above.count("\n")
    print(f"\n{'through the server':26} alone ms   in {lines:,} lines ms")
    for name, (alone, within) in times.items():
        print(f"{name.replace('_', ' '):26} {alone:8.0f} {within:19.0f}", flush=True)


async def _timed(request: Awaitable[object]) -> float:
    start = time.perf_counter()
    await request
    return time.perf_counter() - start
