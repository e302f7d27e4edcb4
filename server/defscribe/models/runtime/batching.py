"""Decide which rows are decoded together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from defscribe.models.decoding import Request

# A request, and the number of one of its rows.
Row = tuple[Request, int]

# A batch reads only its shortest row in one pass, and the rest of the others a token at a time.
# That pays if the difference is small beside the answers.
_SPREAD_PER_ANSWER = 0.35
_LEAST_SPREAD = 24
_LONG_ANSWER = 100


def batches(requests: Sequence[Request], room: int, on_gpu: bool = False) -> Iterator[list[Row]]:
    """Yield every row of some requests, in batches that hold about `room` tokens at most.

    Rows of different requests share a batch only where that is faster. They then lose their shared
    prompt, which on a CPU pays only for a single row or a long answer.
    """
    groups: dict[tuple[float, bool], list[Request]] = defaultdict(list)
    for request in requests:
        rows, size = _rows_of(request), request.rows_per_batch(room)
        gains_by_merging = on_gpu or len(rows) == 1 or request.max_tokens > _LONG_ANSWER
        if gains_by_merging and size == len(rows):
            groups[request.temperature, request.scored].append(request)
        else:
            for first in range(0, len(rows), size):
                yield rows[first : first + size]
    for group in groups.values():
        yield from _merged(group, room)


def _merged(requests: list[Request], room: int) -> Iterator[list[Row]]:
    """Yield batches of whole requests that are of similar length."""
    batch: list[Row] = []
    for request in sorted(requests, key=lambda each: each.length):
        if batch and not _can_join(batch, request, room):
            yield batch
            batch = []
        batch += _rows_of(request)
    yield batch


def _can_join(batch: list[Row], request: Request, room: int) -> bool:
    shortest, _ = batch[0]
    most_spread = max(_LEAST_SPREAD, _SPREAD_PER_ANSWER * request.max_tokens)
    fits = (len(batch) + len(request.rows)) * request.usual_length <= room
    return fits and request.length - shortest.length <= most_spread


def _rows_of(request: Request) -> list[Row]:
    return [(request, row) for row in range(len(request.rows))]
