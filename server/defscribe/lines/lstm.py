"""The character LSTM, in NumPy. It reads and predicts the bytes of UTF-8."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LSTM_FILE = "lstm.npz"

Floats = NDArray[np.float32]


class State(NamedTuple):
    """What each layer remembers of the text so far: its output and its cells."""

    layers: tuple[tuple[Floats, Floats], ...]


class _Layer(NamedTuple):
    input_weight: Floats
    hidden_weight: Floats
    bias: Floats


def read_weights(folder: Path) -> dict[str, Floats]:
    """Return the weights by their names in torch."""
    with np.load(folder / LSTM_FILE) as file:
        return {
            name: (file[name] * file.get(f"{name}.scale", 1)).astype(np.float32)
            for name in file
            if not name.endswith(".scale")
        }


class Lstm:
    """A trained network. It keeps no state itself, so any thread may use it."""

    def __init__(self, folder: Path) -> None:
        weights = read_weights(folder)
        self._embedding = weights["embedding.weight"]
        self._output = weights["output.weight"], weights["output.bias"]
        depth = sum(name.startswith("lstm.weight_hh") for name in weights)
        self._layers = [
            _Layer(
                weights[f"lstm.weight_ih_l{number}"],
                weights[f"lstm.weight_hh_l{number}"],
                weights[f"lstm.bias_ih_l{number}"] + weights[f"lstm.bias_hh_l{number}"],
            )
            for number in range(depth)
        ]
        zeros = np.zeros(weights["output.weight"].shape[1], np.float32)
        # Training carries the state from batch to batch, so the network has hardly seen a state of
        # zeros, and some first bytes then spoil its next thousand predictions. A line end is safe.
        [self.start] = self.read(State(((zeros, zeros),) * depth), b"\n")

    def read(self, state: State, text: bytes) -> list[State]:
        """Return the state after each byte of a text."""
        inputs = self._embedding[np.frombuffer(text, np.uint8)]
        history = []
        # A layer at a time: its inputs take one product, and its weights stay in the cache.
        for layer, (hidden, cell) in zip(self._layers, state.layers, strict=True):
            steps = []
            for gates in inputs @ layer.input_weight.T + layer.bias:
                hidden, cell = _step(gates + layer.hidden_weight @ hidden, cell)
                steps.append((hidden, cell))
            inputs = np.array([output for output, _ in steps], np.float32).reshape(-1, len(hidden))
            history.append(steps)
        return [State(layers) for layers in zip(*history, strict=True)]

    def logits(self, state: State) -> Floats:
        """Return the score of each byte that could come next."""
        weight, bias = self._output
        hidden, _ = state.layers[-1]
        return weight @ hidden + bias

    def probabilities(self, state: State) -> Floats:
        """Return the probability of each byte that could come next."""
        logits = self.logits(state)
        odds = np.exp(logits - logits.max())
        return np.asarray(odds / odds.sum())


def _step(gates: Floats, cell: Floats) -> tuple[Floats, Floats]:
    """Return a layer's next output and cell, from its four gates in torch's order."""
    gates = gates.reshape(4, -1)
    # This is the sigmoid, in a form that cannot overflow.
    input_gate, forget_gate, _, output_gate = 0.5 * np.tanh(0.5 * gates) + 0.5
    cell = forget_gate * cell + input_gate * np.tanh(gates[2])
    return output_gate * np.tanh(cell), cell
