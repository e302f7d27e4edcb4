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
    alike: dict[tuple[float, bool], list[Request]] = defaultdict(list)
    for request in requests:
        size = request.rows_per_batch(room)
        is_cheap = on_gpu or len(request.rows) == 1 or request.max_tokens > _LONG_ANSWER
        if is_cheap and size == len(request.rows):
            alike[request.temperature, request.scored].append(request)
            continue
        for first in range(0, len(request.rows), size):
            yield [(request, row) for row in range(len(request.rows))[first : first + size]]
    for group in alike.values():
        batch: list[Row] = []
        for request in sorted(group, key=lambda each: each.length):
            rows = [(request, row) for row in range(len(request.rows))]
            is_full = (len(batch) + len(rows)) * request.usual_length > room
            spread = max(_LEAST_SPREAD, _SPREAD_PER_ANSWER * request.max_tokens)
            if batch and (is_full or request.length - batch[0][0].length > spread):
                yield batch
                batch = []
            batch += rows
        yield batch
