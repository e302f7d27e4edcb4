"""The two ways to ask for a docstring's slots. Neither depends on the style that is written."""

from dataclasses import dataclass
from typing import NamedTuple

from defscribe.docstrings.outline import Entry, Part
from defscribe.models.prompts.context import Neighbour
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

# A tuned model's cue starts with a mark that says which kind of sentence follows.
PLAIN = ""  # Like those that authors write.
DETAILED = "+"  # Written from the prompt alone, with a detail that the name does not tell.
UNGROUNDED = "~"  # An author's words that the prompt does not bear out. Only training uses these.


class Cue(NamedTuple):
    """What one row asks for: a slot, the words that its sentence starts with, and its kind."""

    slot: Entry
    lead: str = ""
    kind: str = PLAIN


@dataclass(frozen=True)
class ChatWording:
    """A request in plain English, for a model that we have not trained."""

    tokenizer: ChatTokenizer
    usual_tokens: int = 18

    def row(self, name: str, cue: Cue) -> str:
        """Return the text after which the model writes a slot's prose."""
        return '    """\n    ' + _CHAT_LABELS[cue.slot.part].format(cue.slot.name[-60:]) + cue.lead

    def prompt(self, name: str, code: str, neighbour: Neighbour | None) -> list[str]:
        """Return what all the rows follow."""
        request = f"```python\n{code}\n```\nWrite a one-line summary and the docstring of `{name}`."
        reply = "```python\n"
        if neighbour:
            lines = [f"def {neighbour.name}(...):", '"""', neighbour.summary]
            reply += "\n    ".join([*lines, *_parameter_lines(neighbour), '"""'])
            reply += f"\n\ndef {name}(...):\n"
        return self.tokenizer.chat(request, reply)


@dataclass(frozen=True)
class TerseWording:
    """A control prefix and nothing else. Every row pays for every token, in time and memory."""

    tokenizer: ChatTokenizer
    usual_tokens: int = 14

    def row(self, name: str, cue: Cue) -> str:
        """Return the text after which the model writes a slot's prose."""
        label = _LABELS[cue.slot.part].format(cue.slot.name[-60:]) or self._label(name)
        return f"\n{cue.kind}{label}{cue.lead}"

    def prompt(self, name: str, code: str, neighbour: Neighbour | None) -> list[str]:
        """Return what all the rows follow."""
        lines = []
        if neighbour:
            lines += _parameter_lines(neighbour)
            for each in filter(None, (neighbour.runner_up, neighbour)):
                owner = f"{self.tokenizer.clip(each.owner, _NAME_TOKENS)}." if each.owner else ""
                lines.append(owner + self._label(each.name) + each.summary)
            lines += self._comparison(neighbour)
        return self.tokenizer.terse("slots", code, "".join(f"\n{line}" for line in lines))

    def _label(self, name: str) -> str:
        return f"{self.tokenizer.clip(name, _NAME_TOKENS)}: "

    def _comparison(self, neighbour: Neighbour) -> list[str]:
        """Return a line on how the neighbour's code, which the model does not see, differs."""
        if self.tokenizer.prompts == 1:
            return ["Similarly"] if neighbour.is_very_near else []
        start = "Similarly" if neighbour.is_very_near else "Otherwise"
        lacking = " ".join(neighbour.extra_words)
        return [f"{start}, without {lacking}" if lacking else start]


def wording_for(tokenizer: ChatTokenizer) -> ChatWording | TerseWording:
    """Return the wording that a model knows."""
    return TerseWording(tokenizer) if tokenizer.is_tuned else ChatWording(tokenizer)


def _parameter_lines(neighbour: Neighbour) -> list[str]:
    return [_LABELS[Part.PARAMETERS].format(name) + text for name, text in neighbour.parameters]
