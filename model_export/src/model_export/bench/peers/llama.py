"""llama.cpp through its C interface, which has none of the cost of its Python wrapper."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np

from defscribe.models.runtime.machine import most_threads
from model_export.bench.peers.asking import Question

_CONTEXT = 2048
_MOST_SEQUENCES = 16


@dataclass
class _Sequence:
    number: int
    unread: list[int]
    position: int
    text: bytes = b""
    count: int = 0


class LlamaPeer:
    """Greedy, on every core, with whichever attention is faster and a shared prefix kept."""

    def __init__(self, weights: Path, on_gpu: bool, trial: Question) -> None:
        layers = -1 if on_gpu else 0
        self._llama = llama_cpp.Llama(str(weights), n_gpu_layers=layers, n_ctx=64, verbose=False)
        self._batch = llama_cpp.llama_batch_init(_CONTEXT * _MOST_SEQUENCES, 0, 1)
        self._context: Any = None
        self._cached_prompts: list[list[int]] = []
        self._is_flash = min((False, True), key=lambda is_flash: self._trial(is_flash, trial))
        self._open(1)

    def answer(self, questions: Sequence[Question], at_once: int = 1) -> list[str]:
        """Return each answer. As soon as one is finished, the next question takes its place."""
        if at_once != len(self._cached_prompts):
            self._open(at_once)
        waiting, texts = list(enumerate(questions))[::-1], [""] * len(questions)
        running: dict[int, _Sequence] = {}
        while waiting or running:
            for slot in range(at_once):
                if waiting and slot not in running:
                    running[slot] = self._admit(slot, *waiting.pop())
            for slot, token in self._step(running).items():
                each = running[slot]
                each.text += self._llama.detokenize([token])
                each.unread, each.count = [token], each.count + 1
                question = questions[each.number]
                texts[each.number] = text = each.text.decode(errors="replace")
                is_over = token == self._llama.token_eos() or each.count >= question.max_tokens
                if is_over or question.is_answered(text):
                    del running[slot]
        return texts

    def _trial(self, is_flash: bool, question: Question) -> float:
        self._is_flash = is_flash
        self._open(1)
        self.answer([Question("Warm up", "", 1)])
        start = time.perf_counter()
        self.answer([Question(question.prompt, "(?!)", 16)])
        return time.perf_counter() - start

    def _open(self, sequences: int) -> None:
        if self._context:
            llama_cpp.llama_free(self._context)
        options = llama_cpp.llama_context_default_params()
        options.n_ctx = options.n_batch = _CONTEXT * sequences
        options.n_seq_max, options.flash_attn_type = sequences, int(self._is_flash)
        options.n_threads = options.n_threads_batch = most_threads()
        self._context = llama_cpp.llama_init_from_model(self._llama.model, options)
        self._cached_prompts = [[] for _ in range(sequences)]

    def _admit(self, slot: int, number: int, question: Question) -> _Sequence:
        tokens = self._llama.tokenize(question.prompt.encode(), add_bos=False, special=True)
        tokens = tokens[question.max_tokens - _CONTEXT :]
        pairs = zip(self._cached_prompts[slot], tokens[:-1], strict=False)
        kept = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        llama_cpp.llama_memory_seq_rm(llama_cpp.llama_get_memory(self._context), slot, kept, -1)
        self._cached_prompts[slot] = tokens
        return _Sequence(number, tokens[kept:], kept)

    def _step(self, running: dict[int, _Sequence]) -> dict[int, int]:
        """Read the unread tokens of every sequence, and return the likeliest next token of each."""
        batch, size, ends = self._batch, 0, {}
        for slot, each in sorted(running.items()):
            for token in each.unread:
                batch.token[size], batch.pos[size], batch.logits[size] = token, each.position, False
                batch.n_seq_id[size], batch.seq_id[size][0] = 1, slot
                size, each.position = size + 1, each.position + 1
            batch.logits[size - 1], ends[slot] = True, size - 1
        batch.n_tokens = size
        if status := llama_cpp.llama_decode(self._context, batch):
            raise RuntimeError(f"llama.cpp stopped with status {status}")
        return {slot: self._likeliest(index) for slot, index in ends.items()}

    def _likeliest(self, index: int) -> int:
        logits = llama_cpp.llama_get_logits_ith(self._context, index)
        return int(np.ctypeslib.as_array(logits, (self._llama.n_vocab(),)).argmax())
