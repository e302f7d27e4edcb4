"""Rescale a model's channels so that its activations survive int8 (SmoothQuant).

CTranslate2 quantises each token's input to a linear layer with one scale, so a few very large
channels leave no precision for the others. Such a channel is divided by some number where it is
made, and the weights that read it are multiplied by the same number. In exact arithmetic the model
is unchanged. The large channels are found by running it on a sample text, a layer at a time.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defscribe.models.tokenizer import ChatTokenizer

Floats = NDArray[np.float32]
# One layer's tensors, under names such as "mlp.up_proj.weight".
Layer = dict[str, Floats]

_CALIBRATION = Path(__file__).with_name("calibration.txt")
# The strength is the share of an outlier that moves into the weights. Wider models have larger
# outliers: 0.5 measured best at a width of 960, and 0.75 at 2,048.
_NARROW_STRENGTH = 0.5
_WIDE_STRENGTH = 0.75
_WIDE_FROM = 1024

_QUERY, _KEY, _VALUE, _OUTPUT = (f"self_attn.{letter}_proj" for letter in "qkvo")
_GATE, _UP, _DOWN = "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"


def calibration_ids(tokenizer: ChatTokenizer) -> list[int]:
    """Return the tokens of the sample text: a chat, and then a tuned model's kind of prompt."""
    code = _CALIBRATION.read_text(encoding="utf-8")
    chat = tokenizer.chat("Write a Python module with docstrings.", f"```python\n{code}```")
    terse = tokenizer.terse(
        "docstring", "def mean(xs):\n    return sum(xs) / len(xs)", "Return the mean of a list.\n"
    )
    return tokenizer.ids(chat + terse)


class Smoother:
    """Runs the sample text through a Llama or Qwen2 model, and rescales the weights on its way.

    Args:
        config: The checkpoint's configuration.
        rotary_base: The base of its rotary positions.
        embedded: The embeddings of the sample's tokens, one a row.
    """

    def __init__(self, config: Mapping[str, Any], rotary_base: float, embedded: Floats) -> None:
        self._hidden = embedded
        self._epsilon: float = config["rms_norm_eps"]
        self._heads: int = config["num_attention_heads"]
        self._key_heads: int = config.get("num_key_value_heads") or self._heads
        tokens, width = embedded.shape
        self._head_size = width // self._heads
        self._strength = _WIDE_STRENGTH if width >= _WIDE_FROM else _NARROW_STRENGTH

        exponents = np.arange(0, self._head_size, 2) / self._head_size
        angles = np.arange(tokens)[:, None] / rotary_base**exponents
        self._cos, self._sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        self._causal_mask = np.triu(np.full((tokens, tokens), -np.inf, np.float32), 1)

    def smooth_layer(self, layer: Layer) -> None:
        """Rescale the next layer's tensors in place. Layers must come in their order."""
        self._hidden = self._hidden + self._smooth_attention(layer)
        self._hidden = self._hidden + self._smooth_mlp(layer)

    def output_scales(self, norm_weight: Floats, weight_peaks: Floats) -> Floats:
        """Return the scales between the last norm and the output layer, after all layers.

        Args:
            norm_weight: The weight of the last norm, which is to be divided by them.
            weight_peaks: The largest size in each column of the output layer, which is to be
                multiplied by them.
        """
        return self._scales(self._normalise(norm_weight), weight_peaks)

    def _smooth_attention(self, layer: Layer) -> Floats:
        queries, keys, values = self._smooth_norm(layer, "input_layernorm", [_QUERY, _KEY, _VALUE])
        attended = self._attend(queries, keys, values)
        output = _linear(attended, layer, _OUTPUT)

        # Heads that share their values must share their scales.
        scales = self._scales(attended, _column_peaks(layer, [_OUTPUT]))
        shared = scales.reshape(self._key_heads, -1, self._head_size).max(axis=1)
        _divide_outputs(layer, _VALUE, shared.ravel())
        layer[f"{_OUTPUT}.weight"] *= shared.repeat(self._heads // self._key_heads, axis=0).ravel()
        return output

    def _smooth_mlp(self, layer: Layer) -> Floats:
        gate, up = self._smooth_norm(layer, "post_attention_layernorm", [_GATE, _UP])
        sigmoid = 0.5 + 0.5 * np.tanh(0.5 * gate)  # This form cannot overflow.
        gated = gate * sigmoid * up
        output = _linear(gated, layer, _DOWN)

        scales = self._scales(gated, _column_peaks(layer, [_DOWN]))
        _divide_outputs(layer, _UP, scales)
        layer[f"{_DOWN}.weight"] *= scales
        return output

    def _smooth_norm(self, layer: Layer, norm: str, linears: Sequence[str]) -> list[Floats]:
        """Move a norm's outliers into the linear layers that read it, and return their outputs."""
        normalised = self._normalise(layer[f"{norm}.weight"])
        outputs = [_linear(normalised, layer, name) for name in linears]
        scales = self._scales(normalised, _column_peaks(layer, linears))
        layer[f"{norm}.weight"] /= scales
        for name in linears:
            layer[f"{name}.weight"] *= scales
        return outputs

    def _scales(self, inputs: Floats, weight_peaks: Floats) -> Floats:
        """Return what to divide each channel of a linear layer's input by."""
        # Each token is quantised alone, so a channel counts by its size beside that token's others.
        # The first token is left out: it is unlike all others, and would decide every scale.
        relative = np.abs(_rms_norm(inputs[1:], epsilon=1e-20))
        input_peaks = relative.max(axis=0).clip(min=1e-3)
        scales = input_peaks**self._strength / weight_peaks.clip(min=1e-5) ** (1 - self._strength)
        return np.asarray(scales / np.median(scales), np.float32)

    def _normalise(self, norm_weight: Floats) -> Floats:
        return _rms_norm(self._hidden, self._epsilon) * norm_weight

    def _attend(self, queries: Floats, keys: Floats, values: Floats) -> Floats:
        group = self._heads // self._key_heads
        queries = self._rotate(self._split_heads(queries)) * self._head_size**-0.5
        keys = self._rotate(self._split_heads(keys)).repeat(group, axis=0)
        values = self._split_heads(values).repeat(group, axis=0)

        scores = queries @ keys.swapaxes(1, 2)
        scores += self._causal_mask
        scores -= scores.max(axis=-1, keepdims=True)
        # The floor keeps out subnormal numbers, with which a processor is many times slower.
        weights = np.exp(scores.clip(min=-50, out=scores), out=scores)
        attended: Floats = weights @ values / weights.sum(axis=-1, keepdims=True)
        return attended.swapaxes(0, 1).reshape(self._hidden.shape)

    def _split_heads(self, rows: Floats) -> Floats:
        """Return an array of (token, channel) as one of (head, token, channel)."""
        return rows.reshape(len(rows), -1, self._head_size).swapaxes(0, 1)

    def _rotate(self, heads: Floats) -> Floats:
        first, second = np.split(heads, 2, axis=-1)
        halves = [first * self._cos - second * self._sin, second * self._cos + first * self._sin]
        return np.concatenate(halves, axis=-1)


def _rms_norm(rows: Floats, epsilon: float) -> Floats:
    return np.asarray(rows / np.sqrt(np.square(rows).mean(axis=-1, keepdims=True) + epsilon))


def _linear(inputs: Floats, layer: Layer, name: str) -> Floats:
    outputs: Floats = inputs @ layer[f"{name}.weight"].T
    if f"{name}.bias" in layer:
        outputs += layer[f"{name}.bias"]
    return outputs


def _column_peaks(layer: Layer, linears: Sequence[str]) -> Floats:
    peaks = [np.abs(layer[f"{name}.weight"]).max(axis=0) for name in linears]
    return np.asarray(np.max(peaks, axis=0))


def _divide_outputs(layer: Layer, linear: str, scales: Floats) -> None:
    layer[f"{linear}.weight"] /= scales[:, None]
    if f"{linear}.bias" in layer:
        layer[f"{linear}.bias"] /= scales
