"""The `defscribe/search` request, and the notifications that keep its index current."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.uris import to_fs_path

from defscribe.lsp.session import Session
from defscribe.workspace import may_hold_source

if TYPE_CHECKING:
    from defscribe.index.ranking import Hit

_DEFAULT_LIMIT = 20
_FIRST_SCAN_SECONDS = 20


async def search(ls: Session, params: Any) -> list[dict[str, Any]]:
    """Return the definitions that best answer a question, best first."""
    query, limit = getattr(params, "query", ""), getattr(params, "limit", None)
    if not isinstance(query, str) or not isinstance(limit, int | None):
        raise JsonRpcInvalidParams("`query` must be a string and `limit` a whole number")
    await ls.configured.wait()
    with ls.quietly():
        if ls.index.roots is None:
            ls.client.tell_once(
                "search needs the index, which the `index` setting has switched off"
            )
            return []
        await ls.index.searchable(_FIRST_SCAN_SECONDS)
        most = _DEFAULT_LIMIT if limit is None else limit
        hits = await ls.index.use(lambda index: index.search(query, most), ls.documents.by_key())
        return [_result(ls, hit) for hit in hits]
    return []


def _result(ls: Session, hit: "Hit") -> dict[str, Any]:
    entry = hit.entry
    own_name = entry.name.rpartition(".")[2]
    return {
        "name": entry.name,
        "location": ls.documents.location(entry.path, entry.line, entry.column, own_name),
        "score": hit.score,
        "summary": entry.summary,
    }


async def follow_workspace(ls: Session, params: object = None) -> None:
    """Index the folders whose settings allow it, and ask the editor to report changes in them."""
    roots = ls.documents.roots()
    wanted: list[Path] | None = None
    with ls.quietly():
        allowed = [(await ls.settings(root.as_uri(), root)).index for root in roots]
        if any(allowed) or (not roots and (await ls.settings(None)).index):
            wanted = [root for root, is_allowed in zip(roots, allowed, strict=True) if is_allowed]
    ls.index.follow(wanted)
    ls.configured.set()
    can_watch = ls.client.can("workspace.did_change_watched_files.dynamic_registration")
    if wanted and can_watch and not ls.index.is_watched:
        await _ask_to_watch_files(ls)


async def _ask_to_watch_files(ls: Session) -> None:
    ls.index.is_watched = True
    # A folder that is moved or deleted is reported alone, under its own name.
    watchers = [
        types.FileSystemWatcher("**/{*.py,.gitignore}", types.WatchKind.Change),
        types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete),
    ]
    options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
    watch = types.Registration("index", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
    try:
        await ls.client_register_capability_async(types.RegistrationParams([watch]))
    except JsonRpcException:
        ls.index.is_watched = False


async def files_changed(ls: Session, params: types.DidChangeWatchedFilesParams) -> None:
    """Take in files that were made, changed, moved or deleted."""
    await _update_index(ls, [change.uri for change in params.changes])


async def saved(ls: Session, params: types.DidSaveTextDocumentParams) -> None:
    """Take in a saved document."""
    await _update_index(ls, [params.text_document.uri])


async def _update_index(ls: Session, uris: list[str]) -> None:
    paths = [Path(path) for uri in uris if (path := to_fs_path(uri))]
    paths = [path.parent.resolve() / path.name for path in paths]
    roots = ls.index.roots or []
    with ls.quietly():
        relevant = [path for path in paths if any(may_hold_source(root, path) for root in roots)]
        await ls.index.files_changed(relevant)
