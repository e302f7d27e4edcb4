"""The kind of number that training computes in."""

import torch


def training_dtype() -> torch.dtype:
    """Return bfloat16 where the hardware has it. Emulated, it is several times as slow."""
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    return torch.bfloat16 if is_native else torch.float32
