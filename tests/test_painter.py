"""The diffusion code in this process, on the default's own pipeline class with random weights."""

import logging

import numpy as np
import pytest

from sayonce.errors import SayonceError
from sayonce.figures.studio.setup import Setup
from sayonce.figures.studio.weights import pipeline_files
from sayonce.runtime.hub import model_files, model_folder
from sayonce.settings import load_settings


@pytest.fixture
def torch():
    """Not at the top, where every worker would import it to collect the tests."""
    import torch

    yield torch
    torch.compiler.set_stance("default")
    torch.compiler.reset()


@pytest.fixture
def load(tiny_model, monkeypatch):
    from sayonce.figures.studio import painter

    monkeypatch.setattr(painter, "best_device", lambda: "cpu")
    return lambda **settings: painter.Painter.load(
        Setup.for_painting(load_settings(**{"image_model": str(tiny_model)} | settings))
    )


def paint(painter, seed=1):
    image, seed = painter.paint("A worm bin", seed, width=64, height=32)
    return np.asarray(image, float), seed


def spoil(painter, *outcomes):
    """The decoder's next outputs become these numbers, or it raises these errors."""
    waiting = list(outcomes)

    def hook(_module, _inputs, output):
        if not waiting:
            return output
        if isinstance(outcome := waiting.pop(0), Exception):
            raise outcome
        return output * 0 + outcome

    painter.pipeline.vae.decoder.register_forward_hook(hook)


def test_distilled_weights_take_four_steps_and_a_seed_gives_one_picture(load):
    painter, passes = load(), []
    painter.pipeline.transformer.register_forward_hook(lambda *_: passes.append(1))
    image, seed = painter.paint("A worm bin", 7)
    assert (len(passes), painter.pipeline.guidance_scale, seed) == (4, 1.0, 7)
    assert image.size == (672, 384)  # this model's own size is 512, half of the default's
    assert (paint(painter)[0] == paint(painter)[0]).all()
    assert (paint(painter)[0] != paint(painter, seed=2)[0]).any()


def test_the_pixels_are_those_of_stock_diffusers(load, torch):
    painter = load(image_steps=2)
    stock = painter.pipeline(
        prompt="A worm bin",
        width=64,
        height=32,
        num_inference_steps=2,
        generator=torch.Generator().manual_seed(1),
    )
    assert (paint(painter)[0] == np.asarray(stock.images[0])).all()


@pytest.mark.parametrize(("shade", "fault"), [(float("nan"), "NaN pixels"), (-1.0, "a blank")])
def test_a_spoilt_picture_gets_another_seed_and_then_a_refusal(load, shade, fault):
    spoil(painter := load(), shade)
    assert paint(painter, seed=5)[1] == 6
    spoil(painter, shade, shade, shade)
    with pytest.raises(SayonceError, match=fault):
        paint(painter)


def test_running_out_of_memory_offloads_further_each_time(load, torch, monkeypatch):
    from accelerate import cpu_offload

    # With the CPU standing in for a card, diffusers asks for "cpu:0", which accelerate mishandles.
    monkeypatch.setattr(
        "accelerate.cpu_offload", lambda model, _, **how: cpu_offload(model, "cpu", **how)
    )
    painter, full = load(), torch.OutOfMemoryError("CUDA out of memory.")
    expected = paint(painter)[0]
    for placement in ("a model at a time", "a layer at a time"):
        spoil(painter, full)
        assert np.abs(paint(painter)[0] - expected).max() <= 1
        assert painter.placement == placement
        assert any(hasattr(part, "_hf_hook") for part in painter.pipeline.transformer.modules())
    spoil(painter, RuntimeError("MPS backend out of memory"))
    with pytest.raises(SayonceError, match="out of memory"):
        paint(painter)


@pytest.mark.parametrize("float8", [False, True])
def test_compiled_blocks_trace_whole_and_give_much_the_same_picture(load, torch, float8):
    expected, graphs = paint(load())[0], []
    torch.compiler.set_stance(
        "default", force_backend=lambda graph, _: graphs.append(graph) or graph
    )
    painter = load(image_float8=float8)
    painter.compile()
    for _ in range(2):
        difference = np.abs(paint(painter)[0] - expected).mean()
    assert len(graphs) == 3  # the two kinds of block and the decoder, once each
    assert any("_scaled_mm" in graph.code for graph in graphs) == float8
    assert 0 < difference < 2 if float8 else difference < 0.01


def test_a_machine_that_cannot_compile_still_paints(load, torch, caplog):
    def no_compiler(*_):
        raise FileNotFoundError("No C compiler")

    torch.compiler.set_stance("default", force_backend=no_compiler)
    painter = load()
    painter.compile()
    assert paint(painter)[0].std() > 0
    assert "cannot be compiled" in caplog.text


def test_weights_that_come_only_in_half_precision_load(load, tmp_path):
    load().pipeline.save_pretrained(tmp_path, variant="fp16")
    assert paint(load(image_model=str(tmp_path)))[0].std() > 0


def test_only_one_copy_of_a_pipelines_weights_is_downloaded():
    wanted = [
        "model_index.json",
        "tokenizer/merges.txt",
        "unet/config.json",
        "tokenizer/tokenizer_config.json",
        "unet/diffusion_pytorch_model.fp16.safetensors",
        "vae/config.json",
        "vae/diffusion_pytorch_model.bin",
    ]
    others = [
        "single-file.safetensors",
        "samples/cat.png",
        "unet/diffusion_pytorch_model.bin",
        "unet/diffusion_pytorch_model.safetensors",
        "text_encoders/t5xxl_fp16.safetensors",
        "unet/model.onnx",
    ]
    assert sorted(pipeline_files(sorted(wanted + others))) == sorted(wanted)


def test_only_one_copy_of_a_language_models_weights_is_downloaded():
    wanted = ["config.json", "model-00001-of-00001.safetensors"]
    others = ["consolidated.safetensors", "pytorch_model.bin", "onnx/model.onnx"]
    assert model_files(wanted + others) == wanted
    assert model_files(["config.json", "pytorch_model.bin"]) == ["config.json"]


def test_a_download_says_its_size_first_and_needs_room(tmp_path, monkeypatch, caplog):
    from huggingface_hub import constants

    def download():
        return model_folder("HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path, lambda _: [wanted])

    wanted = "tokenizer.json"
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    caplog.set_level(logging.INFO, "sayonce")
    with monkeypatch.context() as full, pytest.raises(SayonceError, match="needs 2 MB"):
        full.setattr("shutil.disk_usage", lambda _: type("Disk", (), {"free": 1000}))
        download()
    assert not list(tmp_path.rglob(wanted))
    assert (download() / wanted).stat().st_size == pytest.approx(2e6, rel=0.1)
    assert download().is_dir() and caplog.text.count("SmolLM2-135M-Instruct (2 MB)") == 1

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)  # with the hub's cache, but not ours
    assert model_folder("HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path / "new") == download()
