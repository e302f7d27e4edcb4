"""Which names a piece of code binds, and which objects it may change."""

import re

from tree_sitter import Node

from defscribe.syntax.fragment import parts, text_of, walk
from defscribe.syntax.scopes import TARGET_FIELDS

_LONGEST_NAME = 300
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)*")
_BINDING_FIELDS = TARGET_FIELDS | {"function_definition": "name", "class_definition": "name"}
# Methods and functions that change an object although their result is used.
_CHANGING_METHOD = re.compile(
    r"_*(?:pop|read|recv|receive|send|write|seek|setdefault|next|consume|advance|get_nowait).*"
)
_CHANGING_FUNCTION = re.compile(r"a?next|heap(?:pop|replace|pushpop)")
# Calls that leave their arguments as they are although their result is not used.
_OBSERVER = re.compile(
    r".*(?:check|valid|verify|assert|ensure|require|warn).*"
    r"|print|log|debug|info|error|exception|append|add|write|iter|len|int|float|hash"
)


def is_dotted(node: Node) -> bool:
    """Tell whether an expression is a name, or a chain of names such as `self.size`."""
    if node.type == "identifier":
        return True
    is_short = node.end_byte - node.start_byte <= _LONGEST_NAME
    return node.type == "attribute" and is_short and bool(_DOTTED_NAME.fullmatch(text_of(node)))


def assigned_by(node: Node) -> list[Node]:
    """Return the names, attributes and subscripts that one node binds or deletes."""
    if node.type == "delete_statement":
        pending = parts(node)
    elif node.type == "case_pattern":
        pending = [each for each in walk(node, skip={"case_pattern"}) if _is_capture(each)]
    elif node.type in _BINDING_FIELDS and node.type != "for_in_clause":
        pending = node.children_by_field_name(_BINDING_FIELDS[node.type]) or parts(node)[-1:]
    else:
        return []
    targets = []
    while pending:
        target = pending.pop()
        if target.type in ("identifier", "attribute", "subscript"):
            targets.append(target)
        else:
            pending += parts(target)
    return targets


def _is_capture(node: Node) -> bool:
    """Tell whether part of a `case` pattern binds a name."""
    if node.type not in ("dotted_name", "splat_pattern") or node.named_child_count != 1:
        return False
    following = node.next_sibling
    return following is None or following.type != "("


def mutated_by(node: Node) -> list[Node]:
    """Return the objects whose contents a call may change.

    A call whose result is dropped is made for its effect, on its object or on its arguments.
    """
    is_for_effect = node.type == "expression_statement"
    call = node.children[0] if is_for_effect else node
    if call.type == "await" and is_for_effect:
        call = call.children[-1]
    callee = call.child_by_field_name("function")
    if call.type != "call" or callee is None:
        return []
    owner = callee.child_by_field_name("object")
    name = text_of(callee.child_by_field_name("attribute") or callee)
    is_check = re.search(r"check|valid|verify|assert", name)
    changed = []
    if owner and ((is_for_effect and not is_check) or _CHANGING_METHOD.fullmatch(name)):
        changed.append(owner)
    if (is_for_effect and not _OBSERVER.fullmatch(name)) or _CHANGING_FUNCTION.fullmatch(name):
        for argument in parts(call.child_by_field_name("arguments")):
            if argument.type == "keyword_argument":
                argument = parts(argument)[-1]
            if is_dotted(argument):
                changed.append(argument)
    return changed
