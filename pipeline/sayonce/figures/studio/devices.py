"""The device that torch will use, and its memory."""

import gc

import psutil
import torch


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def free_memory(device: str) -> int:
    if device == "cuda":
        return torch.cuda.mem_get_info()[0]
    if device == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory()
    return int(psutil.virtual_memory().available)


def precision(device: str, weight_bytes: int = 0) -> torch.dtype:
    """Half on a GPU. A CPU is faster at full precision, if twice the weights fit in memory."""
    if device == "cpu":
        return torch.float32 if 2 * weight_bytes < free_memory(device) else torch.bfloat16
    is_old = device == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.float16 if is_old else torch.bfloat16


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS, cuBLAS and cuDNN have no class of error for it."""
    signs = ("out of memory", "ALLOC_FAILED")
    return isinstance(error, torch.OutOfMemoryError) or any(sign in str(error) for sign in signs)


def release_memory(device: str) -> None:
    gc.collect()
    if device != "cpu":
        getattr(torch, device).empty_cache()
