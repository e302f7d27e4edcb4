"""Where a suggestion may end.

In each function, `text` is the suggestion so far and `ahead` the code to the right of the cursor.
"""

import re

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_TOKEN = re.compile(r"\w+|.")
_MARK = re.compile(r"""[()\[\]{}'"#]""")
_WITHIN_OPERATOR = re.compile(r"[-+*/<>=!|&%:]{2}")
# A quote after a letter belongs to a string's prefix, as in f"...".
_WITHIN_WORD = re.compile(r"""\w[\w'"]""")


def ends_line(text: str, byte: int, ahead: str) -> bool:
    """Tell whether a byte ends the line, or would start to repeat what is right of the cursor."""
    following = chr(byte)
    if following == "\n":
        return True
    if not ahead or _unclosed_marks(text):
        return False
    if following in ")]}":
        return True
    last_token: str = _TOKEN.findall(text + following)[-1]
    first_ahead: str = _TOKEN.findall(ahead)[0]
    return last_token == first_ahead


def may_stop(text: str, following: str, ahead: str) -> bool:
    """Tell whether a text ends between tokens, and leaves nothing open that should not be."""
    if not text.isprintable() or "\ufffd" in text or text.endswith(" "):
        return False
    joint = text[-1:] + following
    if _WITHIN_OPERATOR.fullmatch(joint) or _WITHIN_WORD.fullmatch(joint):
        return False
    marks = _unclosed_marks(text)
    if ahead:
        return not marks
    # At the end of a line the user can go on inside a bracket, so only those may stay open.
    return all(mark in "([{" for mark in marks)


def _unclosed_marks(text: str) -> list[str]:
    """Return the brackets, quotes and comment signs that a text leaves open."""
    marks: list[str] = []
    for mark in _MARK.findall(_STRING.sub("", text)):
        if mark not in ")]}":
            marks.append(mark)
        elif marks and marks[-1] in "([{":
            marks.pop()
    return marks
