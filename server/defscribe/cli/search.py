"""The `search` and `index` commands."""

import json
import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from defscribe.cli.terminal import TerminalProgress, printable, settings_from, shown_path
from defscribe.errors import DefscribeError
from defscribe.index.indexing import index_fully
from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.models.runtime.machine import most_threads

# The encoder reads this many of the best candidates on the spot, so no full index is needed.
_ENCODED_NOW = 100
_LONGEST_SUMMARY = 100


def search(arguments: Namespace) -> int:
    """Print the definitions that best answer a question."""
    with closing(WorkspaceIndex([_root(arguments)], most_threads())) as index:
        show = TerminalProgress(only_in_terminal=True)
        index.refresh(progress=lambda share: show("Reading the workspace", share))
        hits = index.search(" ".join(arguments.query), arguments.top, _ENCODED_NOW)
    if arguments.json:
        results = [
            {
                "name": hit.entry.name,
                "path": shown_path(Path(hit.entry.path)),
                "line": hit.entry.line + 1,
                "score": hit.score,
                "summary": hit.entry.summary,
            }
            for hit in hits
        ]
        print(json.dumps(results, indent=2))
        return 0
    for entry in (hit.entry for hit in hits):
        summary = entry.summary
        if len(summary) > _LONGEST_SUMMARY:
            summary = summary[:_LONGEST_SUMMARY] + "..."
        place = f"{shown_path(Path(entry.path))}:{entry.line + 1}"
        print(printable(f"{place}: {entry.name}  {summary}".rstrip()))
    if not hits:
        print("defscribe: nothing was found", file=sys.stderr)
    return 0


def index(arguments: Namespace) -> int:
    """Index the workspace fully."""
    root = _root(arguments)
    index_fully([root], TerminalProgress(), lambda: None, most_threads())
    with closing(WorkspaceIndex([root])) as index:
        print(f"{index.count():,} definitions in {root} are indexed")
    return 0


def _root(arguments: Namespace) -> Path:
    if not settings_from(arguments).index:
        raise DefscribeError("the index is switched off by the `index` setting")
    return Path(arguments.root or Path.cwd())
