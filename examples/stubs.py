"""Functions that have docstrings but no bodies yet. Try `defscribe body` on it."""


def count_vowels(text: str) -> int:
    """Return the number of vowels in a text.

    >>> count_vowels("banana")
    3
    """
    raise NotImplementedError


def circle_area(radius: float) -> float:
    """Return the area of a circle, using math.pi."""
    ...


class Stack:
    """A last-in, first-out collection."""

    def __init__(self):
        self.items = []

    def push(self, item):
        """Put an item on top of the stack."""
        raise NotImplementedError("TODO")
