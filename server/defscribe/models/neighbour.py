"""A function from the user's workspace that a prompt shows as an example."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Neighbour:
    """A documented function like the one that is being written for.

    Attributes:
        name: Its own name.
        summary: The first sentence of its docstring.
        parameters: What the project says of parameters that the other function has too, by name.
        code: Its code without the docstring, where that is wanted.
    """

    name: str
    summary: str
    parameters: tuple[tuple[str, str], ...] = ()
    code: str = ""
