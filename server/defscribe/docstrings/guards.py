"""Follow a function's control flow, and note what must hold for each `raise` to be reached."""

import re
from dataclasses import dataclass, replace

from tree_sitter import Node

from defscribe.docstrings.caller_terms import CallerTerms
from defscribe.docstrings.clauses import Clause, Clauses, clauses_of, pattern_clauses
from defscribe.docstrings.exception_messages import message_of
from defscribe.docstrings.handler_words import caught_words, operation_words
from defscribe.syntax.definitions import Definition
from defscribe.syntax.fragment import NESTED_SCOPES, parts, text_of, unwrap, walk
from defscribe.syntax.raises import RaiseSite, handler_of, raise_sites, suppressed_by

# The ways out of a block, beside the names of exception classes.
_RETURN, _BREAK, _CONTINUE, _CAUGHT = "return", "break", "continue", "except"
_JUMPS = frozenset({_RETURN, _BREAK, _CONTINUE, _CAUGHT})
_SOME_EXCEPTION = "raise"

_ENDS_PROCESS = re.compile(r"(?:sys\.)?exit|quit|os\.(?:_exit|abort|exec[lv]p?e?)")
_KEYWORD_VALUES = ("None", "True", "False")
_MOST_GUARDS = 20


@dataclass(frozen=True)
class Loop:
    """A `for` loop whose variables a sentence can name.

    Attributes:
        iterable: What it iterates over, in the caller's terms.
        roles: What its variables are: an "item", or a "key" and a "value".
    """

    iterable: str
    roles: tuple[str, ...]


@dataclass(frozen=True)
class Guard:
    """One thing that must hold for a statement to be reached.

    Attributes:
        clauses: What holds; empty if that cannot be said in the caller's terms.
        otherwise_raises: If the function raises where it does not hold, the class that it raises.
            Such a guard is an earlier check, which a sentence on a later one need not repeat.
        is_direct: Whether it is the test or the handler that the statement stands under.
        loop: The loop that the statement stands in, or with `clauses`, one in which no item fits.
        caught: For a handler, the words for what it catches.
        operation: For a handler, the words for what it watches, if there are any.
    """

    clauses: Clauses = ()
    otherwise_raises: str = ""
    is_direct: bool = False
    loop: Loop | None = None
    caught: str = ""
    operation: str = ""


Path = tuple[Guard, ...]
UNKNOWN = Guard()


@dataclass(frozen=True)
class GuardedSite:
    """A place that raises, with the guards on the way to it, outermost first, and its message."""

    site: RaiseSite
    path: Path
    message: str = ""


@dataclass(frozen=True)
class _Outcome:
    """How a block ends: the path at its end, or None if that is not reached, and its exits."""

    path: Path | None
    exits: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Branch:
    """One arm of an `if` or a `match`, and what holds when it is taken and when it is not."""

    body: Node | None
    terms: CallerTerms
    taken: Clauses = ()
    skipped: Clauses = ()
    is_default: bool = False


def guarded_sites(function: Definition) -> list[GuardedSite]:
    """Return each of a function's raise sites with what leads to it."""
    sites = raise_sites(function)
    if not sites or function.tree is None:
        return []
    walker = _Walker(function, sites)
    # In a tree with errors, a statement may stand under the wrong test.
    if not function.tree.has_error:
        walker.block(function.tree, (), CallerTerms(function))
    return [walker.found.get(site) or GuardedSite(site, (UNKNOWN,)) for site in sites]


class _Walker:
    """Visits each statement once. It recurses only into blocks, whose depth a `Module` limits."""

    def __init__(self, function: Definition, sites: list[RaiseSite]) -> None:
        self.found: dict[RaiseSite, GuardedSite] = {}
        self._function = function
        self._sites: dict[Node, list[RaiseSite]] = {}
        for site in sites:
            self._sites.setdefault(site.statement, []).append(site)
        self._open_handlers = 0

    def block(self, block: Node | None, path: Path, terms: CallerTerms) -> _Outcome:
        """Visit the statements of a block, as far as they can be reached."""
        exits: set[str] = set()
        for statement in parts(block):
            outcome = self._statement(statement, path, terms)
            exits |= outcome.exits
            if outcome.path is None:
                return _Outcome(None, frozenset(exits))
            path = outcome.path
        return _Outcome(path, frozenset(exits))

    def _statement(self, statement: Node, path: Path, terms: CallerTerms) -> _Outcome:
        match statement.type:
            case "raise_statement":
                return self._raise(statement, path, terms)
            case "return_statement" | "break_statement" | "continue_statement":
                terms.forget(statement)
                return _Outcome(None, frozenset({statement.children[0].type}))
            case "assert_statement":
                guard = Guard(clauses_of(parts(statement)[0], terms), "AssertionError")
                return _Outcome(_extended(path, guard), frozenset({"AssertionError"}))
            case "if_statement":
                return self._branches(_if_branches(statement, terms), path, terms)
            case "match_statement":
                return self._branches(_match_branches(statement, terms), path, terms)
            case "for_statement" | "while_statement":
                return self._loop(statement, path, terms)
            case "try_statement":
                return self._try(statement, path, terms)
            case "with_statement":
                return self._with(statement, path, terms)
        if _ends_process(statement):
            return _Outcome(None, frozenset({_RETURN}))
        terms.run(statement)
        return _Outcome(path)

    def _raise(self, statement: Node, path: Path, terms: CallerTerms) -> _Outcome:
        sites = self._sites.get(statement, [])
        for site in sites:
            message = message_of(site.expression, terms) if site.expression else ""
            own_path = path
            if not site.is_certain:
                own_path = _choice_path(site, path, terms)
            self.found[site] = GuardedSite(site, own_path, message)
        exits = {site.exception for site in sites}
        if not sites or not all(site.is_certain for site in sites):
            exits.add(_CAUGHT if self._open_handlers else _SOME_EXCEPTION)
        return _Outcome(None, frozenset(exits))

    def _branches(self, branches: list[_Branch], path: Path, terms: CallerTerms) -> _Outcome:
        outcomes = []
        ends: list[tuple[Path, CallerTerms]] = []
        # `common` holds on every branch that goes on to the next statement.
        common = skipped = path
        later_exits: set[str] = set()
        for branch in branches:
            entry = skipped
            if not branch.is_default:
                entry = _extended(skipped, Guard(branch.taken, is_direct=True))
            outcome = self.block(branch.body, entry, branch.terms)
            outcomes.append(outcome)
            if outcome.path is None:
                guard = Guard(branch.skipped, _only_raises(outcome.exits))
            else:
                guard = Guard(branch.skipped, is_direct=len(branches) == 2)
                ends.append((outcome.path, branch.terms))
            skipped = _extended(skipped, guard)
            if ends:
                later_exits |= outcome.exits
            else:
                common = skipped

        exits = frozenset().union(*(outcome.exits for outcome in outcomes))
        if not ends:
            return _Outcome(None, exits)
        terms.join([branch_terms for _, branch_terms in ends])
        if len(ends) == 1 and (outcomes[-1].path is not None or later_exits & _JUMPS):
            return _Outcome(tuple(replace(g, is_direct=False) for g in ends[0][0]), exits)
        return _Outcome(_past(common, frozenset(later_exits)), exits)

    def _loop(self, statement: Node, path: Path, terms: CallerTerms) -> _Outcome:
        body = statement.child_by_field_name("body")
        # Two loops' variables would both be called "item".
        is_nested = any(guard.loop and not guard.clauses for guard in path)
        loop, targets = (None, []) if is_nested else _loop_of(statement, terms)
        terms.forget(statement)
        inner = terms.branch()
        entry = _extended(path, Guard(loop=loop))
        for target, role in zip(targets, loop.roles if loop else (), strict=True):
            inner.set_loop_variable(target, role)
        # An earlier round may have left the loop before the item that would raise.
        if loop and _may_leave_loop(statement):
            entry = _extended(entry, UNKNOWN)
        search = _search_guard(body, loop, inner)
        exits = self.block(body, entry, inner).exits - {_CONTINUE}

        alternative = statement.child_by_field_name("alternative")
        finished = _extended(path, search) if search else _past(path, exits)
        last = self.block(_body_of(alternative), finished, terms.branch())
        all_exits = (exits - {_BREAK}) | last.exits
        if _BREAK in exits:
            return _Outcome(_past(path, all_exits), all_exits)
        return _Outcome(last.path, all_exits)

    def _try(self, statement: Node, path: Path, terms: CallerTerms) -> _Outcome:
        body, *clauses = parts(statement)
        handlers = [clause for clause in clauses if clause.type == "except_clause"]
        others = {clause.type: _body_of(clause) for clause in clauses}
        operation = operation_words(body, terms)

        success = terms.branch()
        outcome = (
            self._watched(body, path, success) if handlers else self.block(body, path, success)
        )
        exits = set(outcome.exits)
        if outcome.path is not None and "else_clause" in others:
            entry = _extended(outcome.path, _no_failure(operation))
            outcome = self.block(others["else_clause"], entry, success)
            exits |= outcome.exits
        ends = [success] if outcome.path is not None else []

        failure = terms.branch()
        failure.forget(body)
        handled, handler_exits = self._handlers(handlers, operation, path, failure)
        exits |= handler_exits
        if handled:
            ends.append(failure)
        if not self._open_handlers:
            exits.discard(_CAUGHT)

        after = _past(path, frozenset(exits))
        # After `try: return x`, the code goes on just when the one handler has run.
        if _is_one_return(body) and len(handlers) == 1 and handled and not handler_exits:
            after = _extended(path, handled[0])
        if "finally_clause" in others:
            cleanup = terms.branch()
            cleanup.forget(statement)
            final = self.block(others["finally_clause"], path, cleanup)
            exits |= final.exits
            after = _past(after, final.exits)
            ends = [cleanup] if ends and final.path is not None else []
        terms.join(ends)
        return _Outcome(after if ends else None, frozenset(exits))

    def _handlers(
        self, handlers: list[Node], operation: str, path: Path, terms: CallerTerms
    ) -> tuple[list[Guard], set[str]]:
        """Visit `except` clauses. Return the guards of those that go on, and the exits of all."""
        earlier: list[str] = []
        guards, ends = [], []
        exits: set[str] = set()
        for clause in handlers:
            inner = terms.branch()
            for header in parts(clause)[:-1]:
                inner.forget(header)
            caught = caught_words(clause, earlier, self._function)
            guard = Guard(is_direct=True, caught=caught, operation=operation)
            outcome = self.block(_body_of(clause), _extended(path, guard), inner)
            exits |= outcome.exits
            earlier += handler_of(clause).classes
            if outcome.path is not None:
                guards.append(guard)
                ends.append(inner)
        terms.join(ends)
        return guards, exits

    def _with(self, statement: Node, path: Path, terms: CallerTerms) -> _Outcome:
        terms.forget(parts(statement)[0])
        body = statement.child_by_field_name("body")
        if not suppressed_by(statement):
            return self.block(body, path, terms)
        exits = self._watched(body, path, terms.branch()).exits
        if not self._open_handlers:
            exits -= {_CAUGHT}
        terms.forget(statement)
        return _Outcome(_past(path, exits), exits)

    def _watched(self, body: Node | None, path: Path, terms: CallerTerms) -> _Outcome:
        """Visit a block of which any statement may be cut short by a handler."""
        self._open_handlers += 1
        outcome = self.block(body, _extended(path, Guard(otherwise_raises=_SOME_EXCEPTION)), terms)
        self._open_handlers -= 1
        if outcome.path is None:
            return outcome
        return _Outcome(_past(path, outcome.exits), outcome.exits)


def _extended(path: Path, guard: Guard) -> Path:
    """Add a guard. Of a very long path only the end is kept, so that the work stays linear."""
    if not guard.otherwise_raises:
        path = tuple(each for each in path if not each.otherwise_raises)
    if len(path) >= _MOST_GUARDS:
        first, _, *rest = path
        # Earlier checks stand only at the end of a path, so after one there are only others.
        path = (Guard(otherwise_raises=_SOME_EXCEPTION), *rest)
        if not first.otherwise_raises:
            path = (UNKNOWN, *rest)
    return (*path, guard)


def _past(path: Path, exits: frozenset[str]) -> Path:
    """Return the path after a statement that has these exits under conditions that are not told."""
    return _extended(path, Guard(otherwise_raises=_only_raises(exits))) if exits else path


def _only_raises(exits: frozenset[str]) -> str:
    """Return what a block raises, if that is its only kind of exit."""
    if exits & _JUMPS:
        return ""
    return next(iter(exits)) if len(exits) == 1 else _SOME_EXCEPTION


def _choice_path(site: RaiseSite, path: Path, terms: CallerTerms) -> Path:
    """Return the path to a class that its `raise` may not let out, as in `raise A if x else B`."""
    value = unwrap(parts(site.statement)[0]) if parts(site.statement) else site.statement
    if value.type == "conditional_expression":
        first, test, second = map(unwrap, parts(value))
        if site.expression in (first, second):
            clauses = clauses_of(test, terms, negated=site.expression == second)
            return _extended(path, Guard(clauses, is_direct=True))
    return (UNKNOWN, *path)


def _if_branches(statement: Node, terms: CallerTerms) -> list[_Branch]:
    branches: list[_Branch] = []
    for clause in [statement, *statement.children_by_field_name("alternative")]:
        test = clause.child_by_field_name("condition")
        if test is None:
            return [*branches, _Branch(_body_of(clause), terms.branch(), is_default=True)]
        for node in walk(test):
            if node.type == "named_expression":
                terms.forget(node)
        taken, skipped = clauses_of(test, terms), clauses_of(test, terms, negated=True)
        terms.forget(test)
        body = clause.child_by_field_name("consequence")
        branches.append(_Branch(body, terms.branch(), taken, skipped))
    return [*branches, _Branch(None, terms.branch(), is_default=True)]


def _match_branches(statement: Node, terms: CallerTerms) -> list[_Branch]:
    subjects = statement.children_by_field_name("subject")
    branches = []
    for case in parts(statement.child_by_field_name("body")):
        *headers, body = parts(case)
        inner = terms.branch()
        for header in headers:
            inner.forget(header)
        if len(headers) != 1 or len(subjects) != 1:
            branches.append(_Branch(body, inner))
        elif text_of(headers[0]).isidentifier() and text_of(headers[0]) not in _KEYWORD_VALUES:
            return [*branches, _Branch(body, inner, is_default=True)]
        else:
            taken = pattern_clauses(subjects[0], headers[0], terms, negated=False)
            skipped = pattern_clauses(subjects[0], headers[0], terms, negated=True)
            branches.append(_Branch(body, inner, taken, skipped))
    return [*branches, _Branch(None, terms.branch(), is_default=True)]


def _loop_of(statement: Node, terms: CallerTerms) -> tuple[Loop | None, list[Node]]:
    """Return a `for` loop in the caller's terms, with the variable for each of its roles."""
    target = statement.child_by_field_name("left")
    iterable = statement.child_by_field_name("right")
    if target is None or iterable is None:
        return None, []
    targets = [target] if target.type == "identifier" else parts(target)
    arguments = parts(iterable.child_by_field_name("arguments"))
    is_enumerated = text_of(iterable.child_by_field_name("function")) == "enumerate"
    if is_enumerated and arguments and len(targets) == 2:
        iterable, target, targets = arguments[0], targets[1], targets[1:]
    code = terms.code(iterable)
    if not code or any(each.type != "identifier" for each in targets):
        return None, []
    if target.type == "identifier":
        return Loop(code, ("item",)), targets
    if len(targets) == 2 and code.endswith(".items()"):
        return Loop(code.removesuffix(".items()"), ("key", "value")), targets
    return None, []


def _may_leave_loop(loop: Node) -> bool:
    body = loop.child_by_field_name("body") or loop
    return any(
        node.type in ("return_statement", "break_statement") or _ends_process(node)
        for node in walk(body, NESTED_SCOPES)
    )


def _search_guard(body: Node | None, loop: Loop | None, terms: CallerTerms) -> Guard | None:
    """Return the guard after a loop that only looks for an item, and leaves when it finds one."""
    statements = parts(body)
    if loop is None or len(statements) != 1 or statements[0].type != "if_statement":
        return None
    test, found, *alternatives = parts(statements[0])
    if alternatives or not parts(found):
        return None
    if parts(found)[-1].type not in ("return_statement", "break_statement"):
        return None
    if any(node.type == "continue_statement" for node in walk(found)):
        return None
    clauses = clauses_of(test, terms)
    return Guard(clauses, is_direct=True, loop=loop) if clauses else None


def _no_failure(operation: str) -> Guard:
    """Return the guard of the `else` of a `try`."""
    if operation and " or " not in operation:
        return Guard((Clause(operation, "succeeds"),), is_direct=True)
    return UNKNOWN


def _is_one_return(body: Node) -> bool:
    return len(parts(body)) == 1 and parts(body)[0].type == "return_statement"


def _ends_process(statement: Node) -> bool:
    if statement.type != "expression_statement":
        return False
    callee = statement.children[0].child_by_field_name("function")
    return bool(_ENDS_PROCESS.fullmatch(text_of(callee)))


def _body_of(clause: Node | None) -> Node | None:
    return parts(clause)[-1] if clause else None
