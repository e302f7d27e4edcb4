"""Text to tokens and back, in the ChatML format that SmolLM2 and Qwen share."""

import json
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Encoding, Tokenizer

from defscribe.errors import DefscribeError

START_OF_TURN = "<|im_start|>"
END_OF_TURN = "<|im_end|>"
# This file beside a model's weights says that `defscribe-train` taught it the terse prompts.
TUNED_MARK = "defscribe.json"


class ChatTokenizer:
    """A model's tokenizer, for which a control token spelled out in the source stays text.

    Attributes:
        controls: The tokens that no text yields. Any of them ends what the model writes.
        is_tuned: Whether the model knows `terse` prompts.

    Raises:
        DefscribeError: If the model does not speak ChatML.
    """

    def __init__(self, folder: Path) -> None:
        description = json.loads((folder / "tokenizer.json").read_bytes())
        # Qwen leaves some control tokens unmarked, and only marked ones can be kept as text.
        for token in description["added_tokens"]:
            token["special"] = True
        self.controls: list[str] = [token["content"] for token in description["added_tokens"]]
        if not {START_OF_TURN, END_OF_TURN} <= set(self.controls):
            raise DefscribeError(f"the model in {folder} does not use the ChatML chat format")
        self.is_tuned = (folder / TUNED_MARK).is_file()
        self._tokenizer = Tokenizer.from_str(json.dumps(description))
        self._tokenizer.encode_special_tokens = True

    def vocabulary(self, size: int) -> list[str]:
        """Return the tokens in the order of their ids, filled up to the model's size."""
        return [self._tokenizer.id_to_token(index) or f"<unused {index}>" for index in range(size)]

    def split(self, text: str) -> list[str]:
        """Return the tokens of a text."""
        return list(self._encode(text).tokens)

    def clip(self, text: str, budget: int) -> str:
        """Return as much of a text's start as fits in a number of tokens."""
        return self.join(self._encode(text[: budget * 20]).ids[:budget])

    def ids(self, tokens: Sequence[str]) -> list[int]:
        """Return the ids of some tokens."""
        return [self._tokenizer.token_to_id(token) or 0 for token in tokens]

    def join(self, ids: Sequence[int]) -> str:
        """Return the text of some token ids."""
        return self._tokenizer.decode(list(ids))

    def chat(self, request: str, reply: str) -> list[str]:
        """Return the tokens of a user's turn and of the start of the model's reply."""
        return [
            START_OF_TURN,
            *self.split(f"user\n{request}"),
            END_OF_TURN,
            *self.split("\n"),
            START_OF_TURN,
            *self.split(f"assistant\n{reply}"),
        ]

    def terse(self, target: str, source: str, reply: str = "") -> list[str]:
        """Return a tuned model's prompt: a prefix that names the target, then the source."""
        return [START_OF_TURN, *self.split(f"{target}\n{source}"), END_OF_TURN, *self.split(reply)]

    def _encode(self, text: str) -> Encoding:
        # An editor can send half of a surrogate pair, which the library refuses.
        text = text.encode(errors="replace").decode()
        return self._tokenizer.encode(text, add_special_tokens=False)
