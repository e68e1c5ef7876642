"""Which of a repository's files to download. Many hold the same weights several times over."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from sayonce.errors import SayonceError

_DESCRIPTIONS = (".json", ".txt", ".model", ".jinja")
_VARIANT = re.compile(r"\.(fp16|bf16|non_ema)[.-]")


def pipeline_files(files: Sequence[str]) -> list[str]:
    """Its components, in half precision where they have it. Single-file copies are left."""
    if "model_index.json" not in files:
        raise SayonceError("image_model must name a diffusers pipeline, with a model_index.json.")
    configs = (file for file in files if file.count("/") == 1 and file.endswith("config.json"))
    folders = dict.fromkeys(file.partition("/")[0] for file in configs)
    chosen = (file for folder in folders for file in model_files(files, folder, "fp16"))
    return ["model_index.json", *chosen]


def model_files(files: Sequence[str], folder: str = ".", variant: str | None = None) -> list[str]:
    """One copy of the weights in a folder, and what describes them."""
    inside = [file for file in files if str(PurePosixPath(file).parent) == folder]
    inside = [file for file in inside if "openvino" not in file]
    copies = (
        [file for file in inside if file.endswith(suffix) and variant_of(file) == wanted]
        for suffix in (".safetensors", ".bin")
        for wanted in (variant, None)
    )
    weights = next(filter(None, copies), [])
    kept = {None, *map(variant_of, weights)}  # a variant's shards have an index of their own
    return [f for f in inside if f.endswith(_DESCRIPTIONS) and variant_of(f) in kept] + weights


def variant_of(file: str) -> str | None:
    return named[1] if (named := _VARIANT.search(file)) else None
