"""Which of a pipeline's files to download. Many hold the same weights several times over."""

from collections.abc import Sequence

from sayonce.errors import SayonceError
from sayonce.runtime.hub import model_files


def pipeline_files(files: Sequence[str]) -> list[str]:
    """Its components, in half precision where they have it. Single-file copies are left."""
    if "model_index.json" not in files:
        raise SayonceError("image_model must name a diffusers pipeline, with a model_index.json.")
    configs = (file for file in files if file.count("/") == 1 and file.endswith("config.json"))
    folders = dict.fromkeys(file.partition("/")[0] for file in configs)
    chosen = (model_files(files, folder, "fp16", pickles=True) for folder in folders)
    return ["model_index.json", *(file for component in chosen for file in component)]
