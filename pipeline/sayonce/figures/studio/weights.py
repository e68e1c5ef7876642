"""Which of a repository's files to download. Many hold the same weights several times over."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from sayonce.errors import SayonceError

_DESCRIPTIONS = (".json", ".txt", ".model", ".jinja")
_VARIANT = re.compile(r"\.(fp16|bf16|non_ema)[.-]")


def pipeline_files(files: Sequence[str]) -> list[str]:
    """Its components' folders, without the single-file copy that often lies beside them."""
    if "model_index.json" not in files:
        raise SayonceError("image_model must name a diffusers pipeline, with a model_index.json.")
    folders = dict.fromkeys(file.partition("/")[0] for file in files if file.count("/") == 1)
    return ["model_index.json", *(file for name in folders for file in model_files(files, name))]


def model_files(files: Sequence[str], folder: str = ".") -> list[str]:
    """One copy of the weights in a folder, and what describes them."""
    inside = [file for file in files if str(PurePosixPath(file).parent) == folder]
    plain = [file for file in inside if not _VARIANT.search(file)]
    weights = [file for file in plain if file.endswith(".safetensors")] or [
        file for file in plain if file.endswith(".bin") and "openvino" not in file
    ]
    return [file for file in plain if file.endswith(_DESCRIPTIONS)] + weights
