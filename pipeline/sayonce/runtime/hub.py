"""Downloads a model from Hugging Face, once, after saying how large it is."""

import logging
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from sayonce.errors import SayonceError

log = logging.getLogger(__name__)

_DESCRIPTIONS = (".json", ".txt", ".model", ".jinja")
_OTHER_RUNTIMES = re.compile(r"openvino|consolidated")  # Intel's and Mistral's own copies
_VARIANT = re.compile(r"\.(fp16|bf16|non_ema)[.-]")

Choose = Callable[[Sequence[str]], list[str]]


def model_files(
    files: Sequence[str], folder: str = ".", variant: str | None = None, pickles: bool = False
) -> list[str]:
    """One copy of the weights in a repository's folder, and what describes them."""
    inside = [file for file in files if str(PurePosixPath(file).parent) == folder]
    inside = [file for file in inside if not _OTHER_RUNTIMES.search(file)]
    copies = (
        [file for file in inside if file.endswith(suffix) and variant_of(file) == wanted]
        for suffix in [".safetensors"] + [".bin"] * pickles
        for wanted in (variant, None)
    )
    weights = next(filter(None, copies), [])
    kept = {None, *map(variant_of, weights)}  # a variant's shards have an index of their own
    return [f for f in inside if f.endswith(_DESCRIPTIONS) and variant_of(f) in kept] + weights


def variant_of(file: str) -> str | None:
    return named[1] if (named := _VARIANT.search(file)) else None


def model_folder(name: str, cache: Path, choose: Choose = model_files) -> Path:
    """The named folder, or a copy of the files that `choose` picks from the named repository."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    # With this note, a model that is here whole costs no request.
    note = cache / "downloads" / quote(name, safe="")
    if note.is_file() and (folder := Path(note.read_text("utf-8"))).name and folder.is_dir():
        return folder
    try:
        folder = _download(name, choose)
    except SayonceError:
        raise
    except Exception as error:  # the hub client lets its HTTP library's errors through
        cause = str(error).strip().partition("\n")[0]
        raise SayonceError(
            f"{name} is not a folder, and could not be downloaded from Hugging Face ({cause}). "
            "Check the name and the connection; a gated model also needs HF_TOKEN."
        ) from error
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(str(folder), "utf-8")
    return folder


def _download(name: str, choose: Choose) -> Path:
    from huggingface_hub import constants, list_repo_files, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if constants.is_offline_mode():
        # With no patterns, it would refuse a copy that lacks any file of the repository.
        return Path(snapshot_download(name, local_files_only=True, allow_patterns=[]))
    files = choose(list_repo_files(name))
    with disable_progress_bars():
        listed = snapshot_download(name, allow_patterns=files, dry_run=True)
        if size := sum(file.file_size or 0 for file in listed if file.will_download):
            (store := Path(constants.HF_HUB_CACHE)).mkdir(parents=True, exist_ok=True)
            if size > (free := shutil.disk_usage(store).free):
                raise SayonceError(
                    f"{name} needs {_amount(size)}, and {store} has {_amount(free)} free. "
                    "Make room, or set HF_HOME to a larger disk."
                )
            log.info(
                "Downloading %s (%s) from Hugging Face; this happens once.", name, _amount(size)
            )
        return Path(snapshot_download(name, allow_patterns=files))


def _amount(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(1, round(size / 1e6))} MB"
