"""transformers, as its own guide has it used."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from model_export.bench.peers.asking import Question
from model_export.training.precision import training_dtype


class TransformersPeer:
    """Greedy, on every core, in bfloat16 where the hardware has that."""

    def __init__(self, source: Path, on_gpu: bool) -> None:
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source)
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            source, dtype=training_dtype()
        )
        self._model = model.to("cuda" if on_gpu else "cpu")

    def answer(self, questions: Sequence[Question], at_once: int = 1) -> list[str]:
        """Return each answer, one after another."""
        return [self._answer(each) for each in questions]

    def _answer(self, question: Question) -> str:
        inputs = self._tokenizer(question.prompt, return_tensors="pt").to(self._model.device)

        def text_of(ids: torch.Tensor) -> str:
            return str(self._tokenizer.decode(ids[0, inputs.input_ids.shape[1] :]))

        def is_over(ids: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            return torch.tensor([question.is_answered(text_of(ids))], device=ids.device)

        options = {"max_new_tokens": question.max_tokens, "stopping_criteria": [is_over]}
        return text_of(self._model.generate(**inputs, do_sample=False, **options))
