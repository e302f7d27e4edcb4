"""The words in names and prose."""

import re

# Words end at underscores and at changes of case: `parseHTTPHeader_v2` has five.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\dA-Za-z_]+|\d+")


def words(text: str) -> list[str]:
    """Split prose or code into lower-case words."""
    return " ".join(_WORD.findall(text)).lower().split()
