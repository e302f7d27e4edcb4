"""Name a function in a way that still finds it after the text around it has changed."""

import hashlib
from typing import Any

from defscribe.errors import DefscribeError
from defscribe.lsp.documents import Document
from defscribe.syntax.definitions import Definition


def anchor_of(document: Document, function: Definition) -> dict[str, Any]:
    """Return a command's argument for a function."""
    name, digest = function.qualified_name, _digest(function)
    twins = _twins(document, name, digest)
    # If one of several twins has changed, nothing shows which of them an index meant.
    twin = {"twin": twins.index(function), "twins": len(twins)}
    return {"uri": document.uri, "name": name, "digest": digest} | twin


def find_anchored(document: Document, anchor: dict[str, Any]) -> Definition:
    """Return the function that an anchor names.

    Raises:
        DefscribeError: If that function was changed or removed.
    """
    twins = _twins(document, anchor["name"], anchor["digest"])
    if len(twins) != anchor["twins"] or anchor["twin"] not in range(len(twins)):
        raise DefscribeError(f"`{anchor['name']}` changed meanwhile, so nothing was written")
    return twins[int(anchor["twin"])]


def _twins(document: Document, name: str, digest: str) -> list[Definition]:
    return [each for each in document.module.namesakes(name) if _digest(each) == digest]


def _digest(function: Definition) -> str:
    return hashlib.sha256(function.code.encode(errors="replace")).hexdigest()[:16]
