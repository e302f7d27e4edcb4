"""Find out whether there is a GPU to try, and give CTranslate2 the library that it needs there."""

import ctypes
from contextlib import suppress
from importlib import metadata

import ctranslate2

_CUBLAS = ("libcublas.so.12", "cublas64_12.dll")


def gpu_problem() -> str | None:
    """Say why there is no GPU to try, or return None if there is one."""
    return None if ctranslate2.get_cuda_device_count() else "no CUDA GPU was found"


def load_cublas() -> None:
    """Load the `gpu` extra's cuBLAS, if that is installed.

    CTranslate2 asks the system for it by name, which finds a library that is loaded already.
    """
    with suppress(metadata.PackageNotFoundError, OSError):
        for file in metadata.files("nvidia-cublas-cu12") or []:
            if file.name in _CUBLAS:
                ctypes.CDLL(str(file.locate()))


def explain_failure(error: Exception) -> str:
    """Return the cause of a GPU's failure, with the remedy if there is one."""
    if "cublas" in str(error).lower() and "not found" in str(error):
        return f"the GPU needs cuBLAS for CUDA 12, which the `gpu` extra installs ({error})"
    return str(error)
