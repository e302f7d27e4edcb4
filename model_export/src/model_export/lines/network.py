"""The LSTM in torch, and its weights in the form that the server reads."""

import io
from pathlib import Path

import numpy as np
import torch
from torch import nn

State = tuple[torch.Tensor, torch.Tensor]

_EMBEDDING = 64


class Network(nn.Module):
    """Predicts the next byte of UTF-8, so any character can be read and written."""

    def __init__(self, width: int, layers: int, dropout: float = 0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(256, _EMBEDDING)
        self.lstm = nn.LSTM(_EMBEDDING, width, layers, dropout=dropout if layers > 1 else 0)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, 256)
        # With torch's initialisation little of the input passes two layers, so learning is slow.
        for name, weight in self.lstm.named_parameters():
            if name.startswith("weight_ih"):
                gain = 1 if name == "weight_ih_l0" else 3
                nn.init.normal_(weight, std=gain * weight.shape[1] ** -0.5)

    def forward(self, ids: torch.Tensor, state: State | None = None) -> tuple[torch.Tensor, State]:
        """Return the logits after each byte, and the last state. Time is the first axis."""
        states, state = self.lstm(self.embedding(ids), state)
        assert state
        return self.output(self.dropout(states)), state

    def save(self, path: Path) -> None:
        """Write the weights, with each row of a matrix in int8."""
        arrays = {}
        for name, tensor in self.state_dict().items():
            arrays[name] = weight = tensor.cpu().numpy()
            if weight.ndim == 2:
                arrays[f"{name}.scale"] = scale = np.abs(weight).max(axis=1, keepdims=True) / 127
                arrays[name] = np.rint(weight / scale).astype(np.int8)
        content = io.BytesIO()
        np.savez(content, **arrays)
        path.write_bytes(content.getvalue())
