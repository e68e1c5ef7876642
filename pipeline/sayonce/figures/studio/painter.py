"""A diffusers pipeline, placed so that it fits and checked so that it gives a picture."""

import inspect
import logging
from typing import Any, Literal, Self

import torch
from diffusers import DiffusionPipeline
from PIL import Image
from torch._dynamo.exc import FailOnRecompileLimitHit, TorchDynamoException

from sayonce.errors import SayonceError
from sayonce.figures.studio import float8
from sayonce.figures.studio.devices import (
    best_device,
    free_memory,
    is_out_of_memory,
    precision,
    release_memory,
)
from sayonce.figures.studio.hardware import GIB
from sayonce.figures.studio.setup import DEFAULT_MODEL, Setup
from sayonce.figures.studio.weights import pipeline_files
from sayonce.runtime.hub import model_folder, variant_of

log = logging.getLogger(__name__)

Placement = Literal["whole", "a model at a time", "a layer at a time"]
PLACEMENTS: tuple[Placement, ...] = ("whole", "a model at a time", "a layer at a time")
_SIZE = (1344, 768)  # for a model that was trained at 1024 by 1024
_WORKING_MEMORY = 3 * GIB
_SEEDS = 3
_FLATTEST = 0.01  # the spread of shades, from 0 to 1, under which a picture is blank


class Painter:
    def __init__(self, pipeline: Any, device: str, setup: Setup) -> None:
        self.pipeline, self.device = pipeline, device
        self._options = _options_for(pipeline, setup)
        self._denoiser = _denoiser_of(pipeline)
        self.is_compiled = False
        pipeline.set_progress_bar_config(disable=True)
        if setup.float8 and self._denoiser:
            float8.use_float8(self._denoiser)
        self.placement = _placement_for(pipeline, device)
        self._is_placed = False

    @classmethod
    def load(cls, setup: Setup) -> Self:
        assert setup.model
        device = best_device()
        if setup.needs_gpu and device == "cpu":
            raise SayonceError(
                "torch cannot use this GPU. Install a driver and a torch that agree."
            )
        if setup.float8 and not _has_float8(device):
            raise SayonceError("image_float8 needs an NVIDIA GPU of the RTX 40 series or later.")
        folder = model_folder(setup.model, setup.cache, pipeline_files)
        if not (folder / "model_index.json").is_file():
            raise SayonceError(
                f"{setup.model} is no diffusers pipeline: it has no model_index.json."
            )
        files = [file for file in folder.glob("*/*") if file.is_file()]
        pipeline = DiffusionPipeline.from_pretrained(
            folder,
            dtype=precision(device, sum(file.stat().st_size for file in files)),
            variant="fp16" if any(variant_of(file.name) == "fp16" for file in files) else None,
        )
        return cls(pipeline, device, setup)

    def compile(self) -> None:
        """For a worker that will paint many pictures: the next one takes most of a minute."""
        if self.is_compiled or self.placement != "whole":
            return
        self.is_compiled = True
        if self._denoiser and getattr(self._denoiser, "_repeated_blocks", None):
            self._denoiser.compile_repeated_blocks(fullgraph=True)
        if decoder := getattr(getattr(self.pipeline, "vae", None), "decoder", None):
            if all(weight.dim() <= 4 for weight in decoder.parameters()):  # a video's has five
                decoder.to(memory_format=torch.channels_last)
            decoder.compile()

    def paint(self, prompt: str, seed: int, **options: Any) -> tuple[Image.Image, int]:
        """The picture and its seed, which is a later one if the first gave none."""
        for tried in range(seed, seed + _SEEDS):
            pixels = self._diffuse(tried, self._options | {"prompt": prompt} | options)
            if not pixels.isfinite().all():
                fault = "NaN pixels"
            elif pixels.std(dim=(0, 1)).max() < _FLATTEST:
                fault = "a blank picture"
            else:
                # Made into bytes where they are: from a GPU, a quarter as much then crosses.
                shades = pixels.mul(255).round().to(torch.uint8).contiguous()
                return Image.fromarray(shades.cpu().numpy()), tried
        raise SayonceError(f"The image model gave {fault} for {_SEEDS} seeds. Try another prompt.")

    def _diffuse(self, seed: int, options: dict[str, Any]) -> torch.Tensor:
        """Height, width and colour, from 0 to 1. Unlike Pillow's bytes, these can show a NaN."""
        while True:
            generator = torch.Generator("cuda" if self.device == "cuda" else "cpu")
            try:
                self._place()
                output = self.pipeline(generator=generator.manual_seed(seed), **options).images[0]
            except (TorchDynamoException, FailOnRecompileLimitHit) as error:
                cause = str(error).strip().partition("\n")[0]
                log.warning("The image model cannot be compiled, and will be slower: %s", cause)
                torch.compiler.set_stance("force_eager")
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                self._make_do_with_less()
            else:
                is_tensor = isinstance(output, torch.Tensor)
                return output.permute(1, 2, 0).float() if is_tensor else torch.as_tensor(output)
            release_memory(self.device)  # out here, where the error no longer holds the tensors

    def _make_do_with_less(self) -> None:
        if self.placement == PLACEMENTS[-1]:
            raise SayonceError("The GPU is out of memory. Close what else uses it, and try again.")
        self.placement, self._is_placed = PLACEMENTS[PLACEMENTS.index(self.placement) + 1], False
        log.warning("The GPU ran out of memory, and will now hold %s.", self.placement)

    def _place(self) -> None:
        if self._is_placed:
            return
        if self.placement == "whole":
            self.pipeline.to(self.device)
        else:
            if hasattr(getattr(self.pipeline, "vae", None), "enable_tiling"):
                self.pipeline.vae.enable_tiling()
            if self.placement == "a model at a time":
                self.pipeline.enable_model_cpu_offload(device=self.device)
            else:
                self.pipeline.enable_sequential_cpu_offload(device=self.device)
        self._is_placed = True


def _denoiser_of(pipeline: Any) -> Any:
    return getattr(pipeline, "transformer", None) or getattr(pipeline, "unet", None)


def _has_float8(device: str) -> bool:
    """The CPU can imitate it, slowly, which lets a person judge the pictures anywhere."""
    if device == "cuda":
        return torch.cuda.get_device_capability() >= float8.FIRST_CAPABILITY
    return device == "cpu"


def _placement_for(pipeline: Any, device: str) -> Placement:
    if device != "cuda":  # the others have no second memory to offload to
        return "whole"
    models = [part for part in pipeline.components.values() if isinstance(part, torch.nn.Module)]
    sizes = [sum(tensor.nbytes for tensor in (*m.parameters(), *m.buffers())) for m in models]
    room = free_memory(device) - _WORKING_MEMORY
    if sum(sizes) <= room:
        return "whole"
    return "a model at a time" if max(sizes) <= room else "a layer at a time"


def _options_for(pipeline: Any, setup: Setup) -> dict[str, Any]:
    """Those that this pipeline takes. It keeps its own defaults for any that are not set."""
    # klein's pipeline would take 50 steps even for its distilled weights.
    is_distilled = setup.model == DEFAULT_MODEL or (
        type(pipeline).__name__ == "Flux2KleinPipeline" and pipeline.config.get("is_distilled")
    )
    steps, guidance = (4, 1.0) if is_distilled else (None, None)
    width, height = (
        max(1, round(side * _native_side(pipeline) / 1024 / 32)) * 32 for side in _SIZE
    )
    options = {
        "width": width,
        "height": height,
        "num_inference_steps": setup.steps or steps,
        "guidance_scale": guidance if setup.guidance is None else setup.guidance,
        # Pipelines without diffusers' image processor give tensors in a range of their own.
        "output_type": "pt" if hasattr(pipeline, "image_processor") else "np",
    }
    taken = inspect.signature(pipeline.__call__).parameters
    return {name: value for name, value in options.items() if name in taken and value is not None}


def _native_side(pipeline: Any) -> int:
    """Asked for much more than it was trained on, a model repeats its subject."""
    denoiser = _denoiser_of(pipeline)
    latents = getattr(pipeline, "default_sample_size", None) or (
        denoiser and denoiser.config.get("sample_size")
    )
    scale = getattr(pipeline, "vae_scale_factor", None)
    return min(1024, latents * scale) if isinstance(latents, int) and scale else 1024
