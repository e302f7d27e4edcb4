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
        self._layers = [
            (
                weights[f"lstm.weight_ih_l{layer}"],
                weights[f"lstm.weight_hh_l{layer}"],
                weights[f"lstm.bias_ih_l{layer}"] + weights[f"lstm.bias_hh_l{layer}"],
            )
            for layer in range(sum(name.startswith("lstm.weight_hh") for name in weights))
        ]
        zeros = np.zeros(self._output[0].shape[1], np.float32)
        # Training carries the state on, so the network hardly knows zeros. From those, some first
        # bytes throw it off for a thousand more; from the start of a line, none was seen to.
        [self.start] = self.read(State(((zeros, zeros),) * len(self._layers)), b"\n")

    def read(self, state: State, text: bytes) -> list[State]:
        """Return the state after each byte of a text."""
        inputs = self._embedding[np.frombuffer(text, np.uint8)]
        history = []
        for (incoming, recurrent, bias), (hidden, cell) in zip(
            self._layers, state.layers, strict=True
        ):
            steps = []
            # A layer at a time: its inputs take one product, and its weights stay in the cache.
            for gates in inputs @ incoming.T + bias:
                gates += recurrent @ hidden
                enter, keep, _, show = (0.5 * np.tanh(0.5 * gates) + 0.5).reshape(4, -1)
                cell = keep * cell + enter * np.tanh(gates.reshape(4, -1)[2])
                hidden = show * np.tanh(cell)
                steps.append((hidden, cell))
            inputs = np.array([hidden for hidden, _ in steps], np.float32).reshape(-1, len(hidden))
            history.append(steps)
        return [State(layers) for layers in zip(*history, strict=True)]

    def logits(self, state: State) -> Floats:
        """Return the score of each byte that could come next."""
        weight, bias = self._output
        return weight @ state.layers[-1][0] + bias

    def probabilities(self, state: State) -> Floats:
        """Return the probability of each byte that could come next."""
        logits = self.logits(state)
        odds = np.exp(logits - logits.max())
        return np.asarray(odds / odds.sum())
