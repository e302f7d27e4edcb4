"""Index some folders from start to end."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.progress import Progress, exclusively

_ENCODED_AT_ONCE = 256


def index_fully(
    roots: Iterable[Path], progress: Progress, searchable: Callable[[], object], workers: int
) -> None:
    """Index the files that changed, call `searchable`, and then encode what has no vector yet.

    Args:
        roots: The folders.
        progress: Called only if there is work to do.
        searchable: Called when words and UNIF are up to date.
        workers: How many cores the encoder may use.
    """
    with closing(WorkspaceIndex(roots, workers)) as index:
        index.refresh(progress=lambda share: progress("Reading the workspace", share))
        searchable()
        total = index.count_unencoded()
        if not total:
            return
        index.folders[0].remove_unused_others()
        # Two windows on one workspace would otherwise do the same long work twice.
        lock = index.folders[0].file.with_suffix(".lock")
        with exclusively(lock, lambda: progress("Waiting for another defscribe to index", 0)):
            done = 0
            while count := index.encode_some(_ENCODED_AT_ONCE):
                done += count
                progress("Improving the search", min(done / total, 1))
