"""Whether this machine can hold the default model, found out without importing torch."""

import os
import platform
from contextlib import suppress
from typing import NamedTuple

GIB = 2**30
# The default model's weights take 15 GiB, and its larger half 7.5.
_WHOLE_ON_CARD = 20 * GIB
_SMALLEST_CARD = 5.5 * GIB
_RAM_TO_OFFLOAD = 22 * GIB
_UNIFIED_MEMORY = 30 * GIB
_FIRST_WITH_BFLOAT16 = 8


class Card(NamedTuple):
    name: str
    memory: int
    generation: int
    """The major number of its compute capability."""


def unfit_because() -> str:
    """Empty if the default model fits."""
    import psutil

    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):  # on a Mac too, for want of its own
        return "There is no GPU"
    memory = psutil.virtual_memory().total
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return "" if memory >= _UNIFIED_MEMORY else "This Mac has under 32 GB of memory"
    if (card := nvidia_card()) is None:
        return "There is no GPU"
    if card.generation < _FIRST_WITH_BFLOAT16:
        return f"The {card.name} is too old for bfloat16"
    if card.memory < _SMALLEST_CARD:
        return f"The {card.name} has under 6 GB of memory"
    if card.memory < _WHOLE_ON_CARD and memory < _RAM_TO_OFFLOAD:
        return f"The {card.name} needs 24 GB of RAM to offload to"
    return ""


def nvidia_card() -> Card | None:
    """The first that CUDA_VISIBLE_DEVICES lets torch see."""
    import pynvml

    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0].strip()
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        try:
            if visible.isdecimal():
                handle = pynvml.nvmlDeviceGetHandleByIndex(int(visible))
            else:
                handle = pynvml.nvmlDeviceGetHandleByUUID(visible)
            return Card(
                pynvml.nvmlDeviceGetName(handle),
                pynvml.nvmlDeviceGetMemoryInfo(handle).total,
                pynvml.nvmlDeviceGetCudaComputeCapability(handle)[0],
            )
        finally:
            pynvml.nvmlShutdown()
    return None
