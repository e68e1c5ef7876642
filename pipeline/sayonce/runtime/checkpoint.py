"""Fetches a checkpoint, and converts it once into the cache."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from sayonce.errors import SayonceError
from sayonce.runtime.hub import model_folder
from sayonce.runtime.memory import release_heap

log = logging.getLogger(__name__)

GRAPH = "openvino_model.xml"
_FORMAT = 1  # raise it when a graph changes, so that cached conversions are redone
_DESCRIPTIONS = ("config.json", "generation_config.json", "tokenizer*.json", "chat_template.jinja")


class Checkpoint:
    """A folder of safetensors weights and their config."""

    def __init__(self, name: str, folder: Path) -> None:
        import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
        from safetensors import safe_open

        self.name = name
        self._open: Any = safe_open
        self._files: dict[str, Path] = {}
        for file in folder.glob("model*.safetensors"):
            with self._open(file, "np") as tensors:
                self._files |= dict.fromkeys(tensors.keys(), file)
        if not self._files or not (folder / "tokenizer.json").exists():
            raise SayonceError(f"{name} lacks model.safetensors or tokenizer.json; name another.")
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())

    def __contains__(self, tensor: str) -> bool:
        return tensor in self._files

    def __getitem__(self, tensor: str) -> NDArray[np.float32]:
        # Opened for each tensor, so that the mapped file never sits in memory whole.
        with self._open(self._files[tensor], "np") as tensors:
            return np.asarray(tensors.get_tensor(tensor), dtype=np.float32)


def converted_folder(name: str, cache: Path, edition: int = 0) -> Path:
    """Where the conversion of a hub name or folder belongs. It exists only once complete.

    A new `edition` of one kind of graph has it converted again, and spares the others.
    """
    source = Path(name).expanduser()
    identity: list[object] = [_FORMAT + edition, name]
    if source.is_dir():
        identity = [_FORMAT + edition, source.resolve()]
        identity += sorted((file.name, file.stat().st_mtime_ns) for file in source.iterdir())
    return cache / f"{source.name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"


def convert(name: str, cache: Path, build: Callable[[Checkpoint], Any], edition: int = 0) -> Path:
    """The folder of the graph that `build` makes from the named checkpoint."""
    target = converted_folder(name, cache, edition)
    if target.exists():
        return target
    import openvino

    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{target.name}.lock"):
        if target.exists():
            return target
        source = model_folder(name, cache)
        log.info("Converting %s for this machine; this happens once.", name)
        partial = cache / f"{target.name}.partial"
        openvino.save_model(
            build(Checkpoint(name, source)), partial / GRAPH, compress_to_fp16=False
        )
        for pattern in _DESCRIPTIONS:
            for file in source.glob(pattern):
                shutil.copyfile(file, partial / file.name)
        partial.rename(target)
    release_heap()
    return target
