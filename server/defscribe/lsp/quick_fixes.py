"""What the quick fixes share: the findings at the cursor."""

from lsprotocol import types

from defscribe.features.check.findings import Finding
from defscribe.lsp.action import ActionContext
from defscribe.lsp.diagnostics import SOURCE, findings_for


async def findings_at(context: ActionContext) -> list[tuple[Finding, list[types.Diagnostic]]]:
    """Return the findings on the cursor's line, each with the editor's diagnostics for it.

    On a definition's header, they are all of that definition's. Editors list actions at every move
    of the cursor, so nothing is checked unless there is a mark there or quick fixes are asked for.
    """
    document, asked = context.document, context.params.context
    ours = [each for each in asked.diagnostics if each.source == SOURCE]
    if not (definition := context.definition) or not (ours or asked.only):
        return []
    findings, _ = await findings_for(context.ls, document, definition)
    if context.offset > definition.header.end:
        line = context.params.range.start.line
        findings = [each for each in findings if document.module.line_of(each.start) == line]
    return [(each, [mark for mark in ours if mark.code == each.rule.name]) for each in findings]
