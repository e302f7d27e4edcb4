"""Choose a body by running the docstring's examples, which only an explicit request may do."""

import doctest
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from defscribe.errors import UnusableOutputError
from defscribe.features.body.add_imports import import_edits
from defscribe.features.body.candidates import Candidate
from defscribe.features.body.examples.memorised import is_memorised
from defscribe.features.body.examples.parse import examples_in
from defscribe.features.body.examples.process import OVER_LIMIT, run_examples
from defscribe.features.body.examples.program import program_for
from defscribe.features.body.examples.verdict import Outcome, UntestableError, Verdict
from defscribe.features.body.selection import is_work_to_do
from defscribe.features.body.write import (
    all_dropped,
    best_first,
    body_edits,
    candidate_rounds,
    write_body,
)
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.context import Neighbour
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module

# One greedy body, and then fifteen samples at most.
_ROUNDS = (0, 3, 3, 3, 3, 3)
# Examples that pass with this body never call the function.
_PROBE = Candidate("raise BaseException('the function was called')", (), 0)


class NotPassedError(UnusableOutputError):
    """The docstring has examples and no body passed them. The message starts with the verdict."""

    def __init__(self, function: Definition, outcome: Outcome) -> None:
        super().__init__(f"{outcome.verdict}: `{function.name}` is unchanged; {outcome.detail}")


@dataclass(frozen=True)
class ChosenBody:
    """A body to write.

    Attributes:
        body: The body.
        message: What to tell the user, with the verdict first.
        needs_attention: Whether the message says more than that the examples passed.
    """

    body: Candidate
    message: str
    needs_attention: bool


def write_tested_body(
    module: Module,
    function: Definition,
    decoder: Decoder,
    neighbour: Neighbour | None = None,
    cell_bindings: Mapping[str, str] | None = None,
) -> ChosenBody:
    """Return the first body that passes the examples, or the likeliest if there are no examples.

    Raises:
        NotPassedError: If every body failed the examples, or they could not be run.
        UnusableOutputError: If every candidate was dropped before it could be run.
    """
    examples = _runnable_examples(module, function)
    if not examples:
        body = write_body(module, function, decoder, neighbour, cell_bindings)
        cause = f"`{function.name}` has no `>>>` examples to run, so its body is a guess"
        return ChosenBody(body, f"{Verdict.UNTESTED}: {cause}", needs_attention=True)

    outcomes: dict[Candidate, Outcome] = {}
    reasons: Counter[str] = Counter()
    rounds = candidate_rounds(module, function, decoder, _ROUNDS, reasons, neighbour, cell_bindings)
    for scores in rounds:
        for candidate in best_first(scores):
            if candidate in outcomes:
                continue
            outcome = _judge(module, function, candidate, examples)
            if outcome.verdict is Verdict.PASSED:
                message = f"{outcome.verdict}: `{function.name}`"
                if outcome.detail:
                    message += f"; {outcome.detail}"
                return ChosenBody(candidate, message, needs_attention=bool(outcome.detail))
            outcomes[candidate] = outcome
    if not outcomes:
        raise all_dropped(function, reasons)
    raise NotPassedError(function, _summary(list(outcomes.values())))


def _runnable_examples(module: Module, function: Definition) -> list[doctest.Example]:
    """Return a function's examples, after a trial run that spares the model a hopeless search.

    Raises:
        NotPassedError: If they could not tell a right body from a wrong one.
    """
    try:
        examples = examples_in(_docstring(function))
    except UntestableError as error:
        raise NotPassedError(function, Outcome(Verdict.UNTESTED, str(error))) from error
    if not examples:
        return []
    trial = _run(module, function, _PROBE, examples)
    if trial.verdict is Verdict.PASSED:
        raise NotPassedError(function, Outcome(Verdict.UNTESTED, "the examples never call it"))
    if trial.verdict is Verdict.UNTESTED or trial == OVER_LIMIT:
        raise NotPassedError(function, Outcome(Verdict.UNTESTED, trial.detail))
    return examples


def _judge(
    module: Module, function: Definition, candidate: Candidate, examples: list[doctest.Example]
) -> Outcome:
    outcome = _run(module, function, candidate, examples)
    if outcome.verdict is Verdict.PASSED and is_memorised(function, candidate.code, examples):
        return Outcome(Verdict.FAILED, "the body only repeated the examples' values")
    if outcome.verdict is Verdict.FAILED:
        code = "\n".join([candidate.code, *(example.source for example in examples)])
        if stub := _unfinished_helper(module, function, code):
            return Outcome(Verdict.UNTESTED, f"it needs `{stub.name}`, which has no body yet")
    return outcome


def _run(
    module: Module, function: Definition, candidate: Candidate, examples: list[doctest.Example]
) -> Outcome:
    edits = import_edits(module, candidate.imports) + body_edits(module, function, candidate)
    try:
        program = program_for(module.edited(edits), examples)
    except UntestableError as error:
        return Outcome(Verdict.UNTESTED, str(error))
    except RecursionError:
        return Outcome(Verdict.UNTESTED, "the file has an expression that is nested too deeply")
    return run_examples(program, _docstring(function))


def _unfinished_helper(module: Module, function: Definition, code: str) -> Definition | None:
    """Return another stub that some code calls, and that may be the cause of its failure."""
    calls = set(re.findall(r"(\.?\w+)\(", code))
    for other in module.functions:
        if other.name == function.name or other.parent not in (None, function.owner):
            continue
        call = f".{other.name}" if other.owner else other.name
        if call in calls and other.is_stub and (other.owner or is_work_to_do(module, other)):
            return other
    return None


def _summary(outcomes: list[Outcome]) -> Outcome:
    """Return the outcome of the likeliest body, with a count of how the others fared."""
    likeliest, *others = outcomes
    counts = Counter(outcome.verdict for outcome in others)
    remarks = []
    if counts[Verdict.FAILED]:
        remarks.append(f"{counts[Verdict.FAILED]} failed")
    if counts[Verdict.UNTESTED]:
        remarks.append(f"{counts[Verdict.UNTESTED]} could not be run")
    if not remarks:
        return likeliest
    return Outcome(likeliest.verdict, f"{likeliest.detail} (other bodies: {', '.join(remarks)})")


def _docstring(function: Definition) -> str:
    return function.docstring.value if function.docstring else ""
