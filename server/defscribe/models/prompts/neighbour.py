"""A function from the user's workspace that a prompt shows as an example."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Neighbour:
    """A documented function like the one that is being written for.

    Attributes:
        name: Its own name.
        summary: The first sentence of its docstring.
        parameters: What the project says of parameters that the other function has too, by name.
        agreed: The like, for parameters of which several similar functions say the very same.
        code: Its code without the docstring, where that is wanted.
        runner_up: The next most like it, for a prompt that has room for two.
        owner: The name of its class, if that is not the other function's too.
        is_near: Whether it is alike enough to show; a model would take false claims from another.
        is_very_near: Whether it is so alike that its summary mostly needs only a word changed.
    """

    name: str
    summary: str
    parameters: tuple[tuple[str, str], ...] = ()
    code: str = ""
    runner_up: "Neighbour | None" = None
    owner: str = ""
    is_near: bool = True
    is_very_near: bool = False
    agreed: tuple[tuple[str, str], ...] = ()
