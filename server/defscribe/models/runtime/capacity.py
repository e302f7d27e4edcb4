"""How much of the machine the model takes: for an editor, or for a command with many jobs."""

from typing import NamedTuple

from defscribe.models.decoding import BATCH_TOKENS
from defscribe.models.runtime.machine import free_bytes, most_threads

GPU_ROOM = 8000

_BYTES_PER_TOKEN = 470_000
_ROOM_PER_JOB = 250
_MOST_ROOM = 7000
_JOBS_PER_REPLICA = 3


class Capacity(NamedTuple):
    """The tokens that one batch may hold in all, and how many batches are decoded at once."""

    room: int
    replicas: int = 1


EDITOR = Capacity(BATCH_TOKENS)


def capacity_for(jobs: int) -> Capacity:
    """Return the capacity for jobs that run side by side, in a quarter of the free memory.

    Cores do more with a batch each than with a share of one. The replicas share their weights.
    """
    tokens = free_bytes() // 4 // _BYTES_PER_TOKEN
    replicas = max(1, min(most_threads(), jobs // _JOBS_PER_REPLICA, tokens // BATCH_TOKENS))
    room = min(tokens // replicas, _MOST_ROOM, _ROOM_PER_JOB * jobs)
    # Prompts are cut to fit a batch of `BATCH_TOKENS`, so less room would split their rows.
    return Capacity(max(room, BATCH_TOKENS), replicas)
