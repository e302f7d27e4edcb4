from lsprotocol import types
from pygls.workspace import Workspace

from defscribe.lsp.documents import Documents


def test_unsaved_text_counts_however_its_uri_is_spelled(tmp_path):
    (path := tmp_path / "a+b.py").write_text("saved")
    documents = Documents(Workspace(tmp_path.as_uri()))
    spelled = path.as_uri().replace("%2B", "+")
    documents.put_text_document(types.TextDocumentItem(spelled, "python", 7, "unsaved"))
    found = documents.current(path.as_uri())
    assert spelled != path.as_uri()
    assert (found.uri, found.version, found.text) == (spelled, 7, "unsaved")
