"""What a prompt shows of the user's project, beside the function itself."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Neighbour:
    """A documented function like the one that is being written for.

    Attributes:
        name: Its own name.
        summary: The first sentence of its docstring.
        parameters: What the project says of parameters that the other function has too, by name.
        code: Its code without the docstring, where that is wanted.
        runner_up: The next most like it, for a prompt that has room for two.
        owner: The name of its class, if that is not the other function's too.
        is_very_near: Whether it is so alike that its summary mostly needs only a word changed.
        extra_words: Words of its code that the other function lacks. What its docstring says
            about those does not carry over.
    """

    name: str
    summary: str
    parameters: tuple[tuple[str, str], ...] = ()
    code: str = ""
    runner_up: "Neighbour | None" = None
    owner: str = ""
    is_very_near: bool = False
    extra_words: tuple[str, ...] = ()


class Note(NamedTuple):
    """The summary of a function's class, of something that it calls, or of the function itself."""

    name: str
    summary: str


@dataclass(frozen=True)
class DocstringContext:
    """All that the project adds to a function, for its docstring.

    Attributes:
        notes: The summaries that a reader would look up.
        neighbour: A function that is alike enough to show.
        shared_parameters: Parameter descriptions that several similar functions share, by name.
    """

    notes: tuple[Note, ...] = ()
    neighbour: Neighbour | None = None
    shared_parameters: tuple[tuple[str, str], ...] = ()
