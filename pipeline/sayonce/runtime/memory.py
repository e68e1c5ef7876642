"""Hands back memory that Linux would otherwise go on counting against the process."""

import ctypes
import mmap
import sys
from contextlib import suppress
from pathlib import Path


def release_heap() -> None:
    """Converting a model leaves about half a GiB of freed blocks that glibc keeps."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such call, and needs none
            ctypes.CDLL(None).malloc_trim(0)


def release_mapped(file: Path) -> None:
    """Let go of a read-only file's pages. Any that are needed again are read again."""
    if sys.platform != "linux":
        return
    for mapping in Path("/proc/self/maps").read_text().splitlines():
        span, permissions, *_ = mapping.split()
        if mapping.endswith(f" {file.resolve()}") and "w" not in permissions:
            start, end = (int(address, 16) for address in span.split("-"))
            ctypes.CDLL(None).madvise(
                ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED
            )
