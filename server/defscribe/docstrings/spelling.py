"""Compare two names by their spelling: the same words, or opposite ones."""

from defscribe.syntax.words import words

_SHORTEST_WITH_TYPO = 5
_SHORTEST_WITH_WRONG_LETTER = 7
_CONFUSED_LETTERS = ({*"aeiou"}, {*"sz"}, {*"sc"})
_OPPOSITES = [
    set(pair.split("/"))
    for pair in """
    min/max minimum/maximum include/exclude included/excluded allow/deny enable/disable show/hide
    enabled/disabled first/last start/end start/stop begin/end before/after lower/upper low/high
    left/right top/bottom in/out input/output src/dst source/target old/new keep/drop keep/skip
    ascending/descending visible/hidden verbose/quiet read/write with/without open/close
    """.split()  # noqa: SIM905  (a list of strings would take a line a pair)
]
_NEGATIONS = {"no", "not", "non", "dont", "skip", "ignore", "disable", "without"}


def is_respelling(old: str, new: str) -> bool:
    """Tell whether two names are the same words, in another spelling or with one typo."""
    before, after = words(old), words(new)
    if "".join(before) == "".join(after):
        return bool(before)
    if len(before) != len(after):
        return False
    differing = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_typo(*sorted(differing[0], key=len))


def are_opposites(old: str, new: str) -> bool:
    """Tell whether words that are true of one name would be false of the other."""
    differing = set(words(old)) ^ set(words(new))
    return bool(differing & _NEGATIONS) or any(pair <= differing for pair in _OPPOSITES)


def _is_typo(short: str, long: str) -> bool:
    """Tell whether one slip makes two words differ. Short words differ by a letter on purpose."""
    same = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
    if len(short) < _SHORTEST_WITH_TYPO or not same or not short.isalpha():
        return False
    rest, longer_rest = short[same:], long[same:]
    if rest == longer_rest[1:]:
        # A letter that is added at the end mostly makes another word: files, encoder, sorted.
        return bool(rest) or longer_rest == "e"
    if rest[:2] == longer_rest[1::-1] and rest[2:] == longer_rest[2:]:
        return True
    is_confused = any({rest[:1], longer_rest[0]} <= letters for letters in _CONFUSED_LETTERS)
    return rest[1:] == longer_rest[1:] and is_confused and len(short) >= _SHORTEST_WITH_WRONG_LETTER
