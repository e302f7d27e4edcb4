"""Add import statements where a reader would look for them."""

from collections.abc import Iterable

from defscribe.features.body.standard_library import is_standard
from defscribe.syntax.module import Module, top_of_code
from defscribe.syntax.scopes import IMPORT
from defscribe.syntax.statements import Statement
from defscribe.syntax.text import Edit


def import_edits(module: Module, imports: Iterable[str]) -> list[Edit]:
    """Return the edits that add imports to the block at the top, each in its sorted place."""
    new = sorted(set(imports), key=_order)
    newline = module.newline
    if not new:
        return []
    statements = module.statements
    docstring = statements[:1] if module.has_docstring else []
    block: list[Statement] = []
    for statement in statements[len(docstring) :]:
        if not IMPORT.match(module.text, statement.start) or not statement.closed:
            break
        block.append(statement)

    def code(statement: Statement) -> str:
        return module.text[statement.start : statement.end]

    future = [line for line in block if code(line).split()[1] == "__future__"]
    standard = [line for line in block if line not in future and is_standard(code(line).split()[1])]
    if standard:
        edits = []
        for line in new:
            earlier = [each for each in standard if _order(code(each)) < _order(line)]
            if earlier:
                edits.append(Edit(earlier[-1].end, earlier[-1].end, newline + line))
            else:
                edits.append(Edit(standard[0].start, standard[0].start, line + newline))
        return edits
    if above := docstring + future:
        return [Edit(above[-1].end, above[-1].end, newline * 2 + newline.join(new))]
    at = top_of_code(module)
    blank_lines = 1 if block or not module.definition_at(statements[0].start) else 2
    return [Edit(at, at, newline.join(new) + newline * (1 + blank_lines))]


def _order(statement: str) -> tuple[bool, str]:
    return statement.startswith("from"), statement.lower()
