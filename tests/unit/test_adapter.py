import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from defscribe.errors import DefscribeError
from defscribe.models.install.adapter import read_adapter, write_adapter
from defscribe.models.install.registry import ADAPTER_WEIGHTS

NAME = "base_model.model.model.layers.0.mlp.up_proj.lora_A.weight"


def factor():
    """Rows of very different sizes, one all zero, and not laid out row by row in memory."""
    values = np.random.default_rng(0).normal(size=(512, 4)) * [1, 0.01, 50, 0]
    return values.astype(np.float32).T


def test_both_forms_read_back_and_int8_is_smaller(tmp_path):
    sizes = {}
    for int8 in (True, False):
        tensors = {NAME: factor()}
        write_adapter(tensors, tmp_path, int8)
        assert np.array_equal(tensors[NAME], factor())
        [(name, values)] = read_adapter(tmp_path).items()
        assert (name, values.dtype) == (NAME, np.float32)
        half_steps = np.abs(factor()).max(axis=1, keepdims=True) / 253
        assert (np.abs(values - factor()) <= half_steps).all()
        sizes[int8] = (tmp_path / ADAPTER_WEIGHTS).stat().st_size
    assert sizes[True] < 0.6 * sizes[False]


def test_int8_without_its_scales_is_refused(tmp_path):
    write_adapter({NAME: factor()}, tmp_path, int8=True)
    path = tmp_path / ADAPTER_WEIGHTS
    save_file({NAME: load_file(path)[NAME].copy()}, path)
    with pytest.raises(DefscribeError, match="lacks the row scales"):
        read_adapter(tmp_path)
