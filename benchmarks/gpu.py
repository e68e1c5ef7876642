"""Times the product's painter beside stock diffusers, at the default model's full size.

    uv run python benchmarks/gpu.py

The weights are random, so nothing is downloaded, and the text encoder is left out on both sides.
It needs an NVIDIA GPU with 16 GB; the float8 row needs the RTX 40 series or later.
With --tiny it runs the same steps on the tests' small pipeline, on any machine.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import torch
from diffusers import (
    AutoencoderKLFlux2,
    FlowMatchEulerDiscreteScheduler,
    Flux2KleinPipeline,
    Flux2Transformer2DModel,
)

from sayonce.figures.studio.devices import best_device, release_memory
from sayonce.figures.studio.painter import Painter
from sayonce.figures.studio.setup import Setup
from sayonce.settings import load_settings

PICTURES = 10
PROMPT_TOKENS = 512


def full_size(device):
    torch.manual_seed(0)
    torch.set_default_dtype(torch.bfloat16)  # in 32 bits, building it would take twice the memory
    with torch.device(device):
        transformer = Flux2Transformer2DModel(
            num_layers=5,
            num_single_layers=20,
            num_attention_heads=24,
            joint_attention_dim=7680,
            guidance_embeds=False,
        )
        vae = AutoencoderKLFlux2()
    torch.set_default_dtype(torch.float32)
    scheduler = FlowMatchEulerDiscreteScheduler(shift=3.0, use_dynamic_shifting=True)
    return Flux2KleinPipeline(scheduler, vae.eval(), None, None, transformer.eval(), True)


def tiny(device):
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from tiny_pipeline import tiny_pipeline

    return tiny_pipeline().to(device)


def way_to_paint(pipeline, device, mode, size):
    """A function from a seed to a Pillow image."""
    shape = (1, PROMPT_TOKENS, pipeline.transformer.config.joint_attention_dim)
    embedded = torch.randn(shape, device=device, dtype=pipeline.transformer.dtype)
    options = {"prompt_embeds": embedded, "width": size[0], "height": size[1]}
    if mode == "stock diffusers":
        pipeline.set_progress_bar_config(disable=True)
        options |= {"num_inference_steps": 4, "guidance_scale": 1.0}
        generator = torch.Generator(device)
        return lambda seed: pipeline(generator=generator.manual_seed(seed), **options).images[0]
    settings = load_settings(image_model="random", image_float8="float8" in mode)
    pipeline.to("cpu")  # as when it has just been loaded
    release_memory(device)
    painter = Painter(pipeline, device, Setup.for_painting(settings))
    assert painter.placement == "whole", "The GPU has too little free memory for this benchmark."
    if "warm" in mode:
        painter.compile()
    return lambda seed: painter.paint(None, seed, **options)[0]


def seconds(paint, seed):
    started = time.perf_counter()
    paint(seed)  # its pixels are on the CPU by the time that it returns
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true")
    is_tiny, device = parser.parse_args().tiny, best_device()
    if device != "cuda" and not is_tiny:
        sys.exit("This needs an NVIDIA GPU. --tiny runs the same steps on a small model.")
    build, size = (tiny, (128, 64)) if is_tiny else (full_size, (1344, 768))
    modes = ["stock diffusers", "one command", "warm worker"]
    if device == "cpu" or (device == "cuda" and torch.cuda.get_device_capability() >= (8, 9)):
        modes.append("warm worker, float8")

    print(torch.cuda.get_device_name() if device == "cuda" else device, "torch", torch.__version__)
    print("| Mode | ms a picture | Times as fast | First picture, s |\n|---|--:|--:|--:|")
    stock = None
    for mode in modes:
        paint = way_to_paint(build(device), device, mode, size)
        first = seconds(paint, 0)
        each = statistics.median(seconds(paint, seed) for seed in range(1, PICTURES + 1))
        stock = stock or each
        print(f"| {mode} | {each * 1000:.0f} | {stock / each:.2f} | {first:.1f} |", flush=True)
        del paint
        torch.compiler.reset()
        release_memory(device)


if __name__ == "__main__":
    main()
