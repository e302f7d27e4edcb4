"""Text to tokens and back, in the ChatML format that SmolLM2 and Qwen share."""

import json
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Encoding, Tokenizer

from defscribe.errors import DefscribeError

START_OF_TURN = "<|im_start|>"
END_OF_TURN = "<|im_end|>"
# This file beside a model's weights says which version of the terse prompts it was tuned on.
TUNED_MARK = "defscribe.json"
NEWEST_PROMPTS = 2

# Qwen2.5's chat template opens with this system turn. Its tokenizer is told by one of its control
# tokens, because a folder that the user converted has no other trace of the model's family.
_QWEN_SYSTEM = "You are Qwen, created by Alibaba Cloud. You are a helpful assistant."
_QWEN_CONTROL = "<|object_ref_start|>"


class ChatTokenizer:
    """A model's tokenizer, for which a control token spelled out in the source stays text.

    Attributes:
        controls: The tokens that no text yields. Any of them ends what the model writes.
        prompts: The version of the `terse` prompts that the model knows; 0 if it is untuned.

    Raises:
        DefscribeError: If the model does not speak ChatML, or its prompts are unknown.
    """

    def __init__(self, folder: Path) -> None:
        description = json.loads((folder / "tokenizer.json").read_bytes())
        # Qwen leaves some control tokens unmarked, and only marked ones can be kept as text.
        for token in description["added_tokens"]:
            token["special"] = True
        self.controls: list[str] = [token["content"] for token in description["added_tokens"]]
        if not {START_OF_TURN, END_OF_TURN} <= set(self.controls):
            raise DefscribeError(f"the model in {folder} does not use the ChatML chat format")
        self.prompts = prompts_version(folder)
        self._tokenizer = Tokenizer.from_str(json.dumps(description))
        self._tokenizer.encode_special_tokens = True

    @property
    def is_tuned(self) -> bool:
        """Whether the model knows `terse` prompts."""
        return self.prompts > 0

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
        turns = self._turn("user", request)
        if _QWEN_CONTROL in self.controls:
            turns = self._turn("system", _QWEN_SYSTEM) + turns
        return [*turns, START_OF_TURN, *self.split(f"assistant\n{reply}")]

    def terse(self, target: str, source: str, reply: str = "") -> list[str]:
        """Return a tuned model's prompt: a prefix that names the target, then the source."""
        return [START_OF_TURN, *self.split(f"{target}\n{source}"), END_OF_TURN, *self.split(reply)]

    def _turn(self, role: str, text: str) -> list[str]:
        return [START_OF_TURN, *self.split(f"{role}\n{text}"), END_OF_TURN, *self.split("\n")]

    def _encode(self, text: str) -> Encoding:
        # An editor can send half of a surrogate pair, which the library refuses.
        text = text.encode(errors="replace").decode()
        return self._tokenizer.encode(text, add_special_tokens=False)


def prompts_version(folder: Path) -> int:
    """Return the version of the prompts that a model or adapter was tuned on, or 0 if on none.

    Raises:
        DefscribeError: If the mark is damaged, or a newer defscribe wrote it.
    """
    path = folder / TUNED_MARK
    if not path.exists():
        return 0
    try:
        version = json.loads(path.read_bytes())["prompts"]
    except (OSError, ValueError, LookupError, TypeError):
        version = None
    if type(version) is not int or version < 1:
        raise DefscribeError(
            f'{path} is damaged: it must name a version, as in {{"prompts": {NEWEST_PROMPTS}}}'
        )
    if version > NEWEST_PROMPTS:
        raise DefscribeError(
            f"the model in {folder} was tuned on prompts of version {version}, and this defscribe "
            f"knows those up to {NEWEST_PROMPTS}; upgrade defscribe"
        )
    return version
