"""A quiet mark at each of the check's findings."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsprotocol import types

from defscribe.features.check.findings import Finding, findings_in
from defscribe.features.check.options import options_for
from defscribe.features.check.registry import DEFAULT_RULES
from defscribe.features.check.rule import Surroundings
from defscribe.features.docstring.follow_imports import Imports
from defscribe.features.docstring.plan import Scope, is_test_path, plan_for
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.syntax.definitions import Definition

SOURCE = "defscribe"

_PAUSE_SECONDS = 0.4


async def check_document(ls: Session, uri: str) -> None:
    """Publish a document's diagnostics once the user has stopped typing and the model is idle."""
    document, found = ls.documents.get(uri), []
    if document:
        await asyncio.sleep(_PAUSE_SECONDS)
        while ls.client.is_working and ls.documents.get(uri) is document:
            await asyncio.sleep(_PAUSE_SECONDS)
        with ls.quietly():
            if ls.documents.get(uri) is document and (await ls.settings(uri)).diagnostics:
                findings, _ = await findings_for(ls, document)
                found = [diagnostic_of(document, each) for each in findings]
    if ls.documents.get(uri) is document and (found or uri in ls.marked):
        (ls.marked.add if found else ls.marked.discard)(uri)
        version = document.version if document else None
        ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))


async def document_changed(ls: Session, params: Any) -> None:
    """Follow a document that was opened, changed or closed."""
    await check_document(ls, params.text_document.uri)


async def check_all(ls: Session, params: object = None) -> None:
    """Follow a change that may bear on any open document: to a notebook, or to the settings."""
    uris = ls.marked | {each.uri for each in ls.documents.all()}
    await asyncio.gather(*(check_document(ls, uri) for uri in uris))


async def findings_for(
    ls: Session, document: Document, only: Definition | None = None
) -> tuple[list[Finding], Surroundings]:
    """Return the findings in a document or in one of its definitions, and what the check knew."""
    settings, folder = await ls.settings(document.uri), ls.documents.folder_of(document.uri)
    earlier = list(ls.documents.history(document.uri))  # Each is parsed only if it is looked at.

    def work() -> tuple[list[Finding], Surroundings]:
        path, scope, rules = Path(document.key), Scope(), DEFAULT_RULES
        if folder:
            options = options_for(folder.resolve())
            path = folder.resolve() / path.name
            rules = frozenset() if options.excludes(path) else options.rules_for(path)
            scope = Scope(is_test_file=is_test_path(path, options.root))
        if only:
            scope = replace(scope, left_out=set(document.module.definitions) - {only})
        follow = Imports().follow_from(path.absolute())
        surroundings = Surroundings(rules, settings, follow, lambda: earlier)
        plan = plan_for(document.module, scope, settings, follow)
        # A mark on the first character of every script and cell would be no help.
        plan.lacks_module_docstring = False
        return findings_in(document.module, plan, surroundings), surroundings

    return await asyncio.to_thread(work)


def diagnostic_of(document: Document, finding: Finding) -> types.Diagnostic:
    """Return a finding in the editor's form."""
    return types.Diagnostic(
        document.range(finding.start, finding.end),
        f"{finding.message[0].upper()}{finding.message[1:]}.",
        severity=types.DiagnosticSeverity.Hint,
        code=finding.rule.name,
        source=SOURCE,
    )
