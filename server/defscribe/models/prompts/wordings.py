"""The two ways to ask for a docstring's slots. Neither depends on the style that is written."""

from dataclasses import dataclass

from defscribe.docstrings.outline import Entry, Part
from defscribe.models.prompts.neighbour import Neighbour
from defscribe.models.tokenizer import ChatTokenizer

_LABELS = {
    Part.SUMMARY: "",
    Part.PARAMETERS: ":param {}: ",
    Part.ATTRIBUTES: ":ivar {}: ",
    Part.RETURNS: ":return: ",
    Part.YIELDS: ":yield: ",
    Part.RAISES: ":raises {}: ",
}
# After `:return:`, an untuned model writes only a type.
_CHAT_LABELS = _LABELS | {Part.RETURNS: "Returns:\n        ", Part.YIELDS: "Yields:\n        "}
_NAME_TOKENS = 8


@dataclass(frozen=True)
class ChatWording:
    """A request in plain English, for a model that we have not trained."""

    tokenizer: ChatTokenizer
    # In tokens: how long a slot's answer usually gets, the least code that is worth a further
    # batch, and how much of that gives way to what the neighbours say.
    usual_tokens: int = 18
    least_code: int = 50
    spare_code: int = 0

    def cue(self, name: str, slot: Entry, lead: str) -> str:
        """Return the text after which the model writes a slot's prose."""
        return '    """\n    ' + _CHAT_LABELS[slot.part].format(slot.name[-60:]) + lead

    def prompt(self, name: str, code: str, neighbour: Neighbour | None) -> list[str]:
        """Return what all the cues follow."""
        request = f"```python\n{code}\n```\nWrite a one-line summary and the docstring of `{name}`."
        reply = "```python\n"
        if neighbour:
            lines = [f"def {neighbour.name}(...):", '"""', neighbour.summary, *_told(neighbour)]
            reply += "\n    ".join([*lines, '"""']) + f"\n\ndef {name}(...):\n"
        return self.tokenizer.chat(request, reply)


@dataclass(frozen=True)
class TerseWording:
    """A control prefix and nothing else. Every row pays for every token, in time and memory."""

    tokenizer: ChatTokenizer
    usual_tokens: int = 8
    least_code: int = 65
    spare_code: int = 20

    def cue(self, name: str, slot: Entry, lead: str) -> str:
        """Return the text after which the model writes a slot's prose."""
        label = _LABELS[slot.part].format(slot.name[-60:])
        return "\n" + (label or self._label(name)) + lead

    def prompt(self, name: str, code: str, neighbour: Neighbour | None) -> list[str]:
        """Return what all the cues follow."""
        lines = _told(neighbour) if neighbour else []
        for each in filter(None, (neighbour.runner_up, neighbour) if neighbour else ()):
            owner = self.tokenizer.clip(each.owner, _NAME_TOKENS) + "." * bool(each.owner)
            lines.append(owner + self._label(each.name) + each.summary)
        # The model does not see the neighbour's code, so it is told when that is much the same.
        lines += ["Similarly"] if neighbour and neighbour.is_very_near else []
        return self.tokenizer.terse("slots", code, "".join(f"\n{line}" for line in lines))

    def _label(self, name: str) -> str:
        return f"{self.tokenizer.clip(name, _NAME_TOKENS)}: "


def wording_for(tokenizer: ChatTokenizer) -> ChatWording | TerseWording:
    """Return the wording that a model knows."""
    return TerseWording(tokenizer) if tokenizer.is_tuned else ChatWording(tokenizer)


def _told(neighbour: Neighbour) -> list[str]:
    return [_LABELS[Part.PARAMETERS].format(name) + text for name, text in neighbour.parameters]
