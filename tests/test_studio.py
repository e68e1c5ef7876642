"""The studio's own process, with the tiny pipeline and the real vision model."""

import asyncio
import importlib.util
import json
import re
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import yaml
from PIL import Image, ImageOps

from sayonce.figures.alt_text import tidied
from sayonce.figures.studio.client import LocalStudio
from sayonce.figures.studio.door import Door
from sayonce.figures.studio.models import Models
from sayonce.figures.studio.setup import Setup
from sayonce.imaging.reading import as_shown, flattened, opened
from sayonce.settings import load_settings
from scripted import ScriptedServer, refusal
from served import Program, Service, environment, eventually, have_ended
from test_figures import FIGURE, source_type

PHOTOGRAPHS = Path(importlib.util.find_spec("skimage").origin).parent / "data"


def studio_process():
    address = Door.in_cache(load_settings().cache).address
    with suppress(OSError, ValueError, psutil.NoSuchProcess):
        process = psutil.Process(json.loads(address.read_bytes())["pid"])
        return None if have_ended([process]) else process


@contextmanager
def studio_kept_open():
    """So that its libraries are imported once for all these tests."""
    settings, done = load_settings(), threading.Event()

    async def stay():
        async with LocalStudio(Setup.for_describing(settings), settings).held_open():
            await asyncio.to_thread(done.wait)

    (thread := threading.Thread(target=asyncio.run, args=(stay(),))).start()
    try:
        yield eventually(studio_process, "the studio")
    finally:
        done.set()
        thread.join()


@pytest.fixture(scope="class")
def studio():
    with studio_kept_open() as process:
        yield process
    eventually(lambda: have_ended([process]), "the studio to end with its last visitor")


@pytest.mark.usefixtures("studio")
class TestInOneStudio:
    def test_an_article_gets_diffused_figures(
        self, write, server, sayonce, tiny_model, monkeypatch
    ):
        monkeypatch.setenv("SAYONCE_IMAGE_MODEL", str(tiny_model))
        monkeypatch.setenv("SAYONCE_IMAGE_STEPS", "1")
        server.on("figure_scene", "A walrus reads by lamplight.")
        server.on("alt_text", "Bild von buntem Rauschen ohne Gegenstand")
        shaped = lambda: len(server.asked("alt_text")) == 2  # noqa: E731
        # No section is written until both pictures are, and then the run fails.
        server.on("section", lambda _: eventually(shaped, "pictures") and refusal(401, "No."))
        failed = write("--words", 600, "--language", "de")
        assert not any("walrus" in asked.text for asked in server.asked("alt_text"))

        server.reset()
        server.on("alt_text", "Bild von buntem Rauschen ohne Gegenstand")
        with monkeypatch.context() as patch:
            patch.delattr(LocalStudio, "paint")
            outcome = sayonce("resume", re.search(r"resume (\w+)", failed.error)[1], "--json")

        folder, figures = outcome.folder, outcome.json["figures"]
        assert [(f["kind"], f["model"], f["fault"]) for f in figures] == [
            ("picture", "tiny-klein", "")
        ] * 2
        assert len({figure["seed"] for figure in figures}) == 2
        front = yaml.safe_load(outcome.markdown.split("---\n")[1])
        assert front["cover"]["alt"] == FIGURE.findall(outcome.markdown)[0][0]
        assert front["cover"]["alt"] == "Bild von buntem Rauschen ohne Gegenstand."
        assert Image.open(folder / front["card"]["file"]).size == (1200, 630)
        files = [folder / "cover.png", *folder.rglob("*.webp")]
        assert len(files) == 5
        assert all(source_type(file).endswith("/trainedAlgorithmicMedia") for file in files)
        page = (folder / "index.html").read_text("utf-8")
        assert '"og:image" content="cover.png"' in page and "<figcaption>" in page

    def test_a_failed_picture_is_drawn_and_can_be_redone(
        self, write, sayonce, tiny_model, monkeypatch
    ):
        monkeypatch.setenv("SAYONCE_IMAGE_MODEL", ".")
        outcome = write("--words", 600)
        job, before = outcome.json["id"], outcome.markdown
        assert all("no model_index.json" in figure["fault"] for figure in outcome.json["figures"])
        assert f"It is drawn. `sayonce figures {job} cover` tries again." in outcome.err
        assert len(FIGURE.findall(before)) == 1
        assert "Left unchanged: Figure 1." in sayonce("figures", job, 1).error
        assert outcome.markdown == before

        monkeypatch.setenv("SAYONCE_IMAGE_MODEL", str(tiny_model))
        monkeypatch.setenv("SAYONCE_IMAGE_STEPS", "1")
        (made,) = sayonce("figures", job, 1, "--prompt", "A hive", "--json").json
        assert source_type(outcome.folder / made["file"]).endswith("/trainedAlgorithmicMedia")
        changed = set(outcome.markdown.splitlines()) ^ set(before.splitlines())
        assert [bool(FIGURE.match(line)) for line in changed] == [True, True]
        faults = [figure["fault"] for figure in sayonce("show", job, "--json").json["figures"]]
        assert list(map(bool, faults)) == [True, False]
        assert '"prompt": "A hive"' in (outcome.folder / "plan.json").read_text()
        monkeypatch.delenv("SAYONCE_IMAGE_MODEL")
        assert "needs a diffusion model" in sayonce("figures", job).error

    def test_alt_describes_real_photographs_however_they_are_saved(self, sayonce):
        coffee, cat, rocket = (
            Image.open(PHOTOGRAPHS / name) for name in ("coffee.png", "chelsea.png", "rocket.jpg")
        )
        coffee.convert("CMYK").save("print.jpg")
        (turned := Image.Exif())[0x0112] = 6
        rocket.rotate(90, expand=True).save("phone photo.JPG", exif=turned)
        ImageOps.expand(cat.convert("RGBA"), 60, (0, 0, 0, 0)).save("cut-out.png")
        subjects = {"print.jpg": "coffee|cup", "phone photo.JPG": "rocket", "cut-out.png": "cat"}

        described = sayonce("alt", *subjects, "--json").json
        assert [each["file"] for each in described] == list(subjects)
        for each in described:
            assert set(each) == {"file", "alt"}
            assert re.search(subjects[each["file"]], each["alt"], re.I), each
            assert len(each["alt"]) <= 150 and not re.search("image|picture", each["alt"], re.I)

    def test_alt_is_shaped_by_its_context_but_not_replaced(self, sayonce, server):
        replies = iter(["Ten tips for baristas.", "An espresso cup of coffee with a saucer."])
        server.on("alt_text", lambda _: next(replies))
        outcome = sayonce("alt", PHOTOGRAPHS / "coffee.png", "--context", "Pulling an espresso")
        assert outcome.out.endswith("coffee.png: An espresso cup of coffee with a saucer.\n")
        assert "Pulling an espresso" in server.requests[0].text


def test_a_worker_elsewhere_paints_with_one_warm_studio_and_outlives_its_death(
    tmp_path, tiny_model
):
    def figures():
        service.api.settled(run := service.api.submit())
        return json.loads(service.api.artifact("files", run)["text"]["run.json"])["figures"]

    (here := tmp_path / "here").mkdir()
    (there := tmp_path / "there").mkdir()
    (here / "sayonce.toml").write_text("[service]\nremote_pictures = true\n")
    with ScriptedServer() as model, Service(here, model) as service:
        assert "No picture worker is online" in figures()[0]["fault"]

        env = environment(
            there,
            model,
            PREFECT_API_URL=service.api.url,
            PREFECT_API_AUTH_STRING=service.password,
            PREFECT_HOME=str(there / "prefect"),
            SAYONCE_IMAGE_MODEL=str(tiny_model),
            SAYONCE_IMAGE_STEPS="1",
        )
        worker = Program(["sayonce", "paint"], there, env, there / "log")
        try:
            worker.await_output("Waiting for orders")
            eventually(studio_process, "the studio").kill()
            assert [(each["fault"], each["model"]) for each in figures()] == [("", "tiny-klein")]
            studio = studio_process()
            assert figures()[0]["model"] == "tiny-klein"
            assert studio_process() == studio
            assert worker.press_ctrl_c() == 0
            eventually(lambda: have_ended([studio]), "the GPU to be given up")
        finally:
            worker.kill()


def test_a_decompression_bomb_is_refused_before_any_model_loads(sayonce, monkeypatch):
    monkeypatch.delattr(LocalStudio, "held_open")
    for side in (10_000, 20_000):  # Pillow only warns of the first
        Image.new("1", (side, side)).save("bomb.png")
        assert "bomb.png is over the limit of 80 million pixels" in sayonce("alt", "bomb.png").error
    Path("notes.png").write_text("No picture")
    assert "notes.png is in none of the formats" in sayonce("alt", "notes.png").error
    assert "missing.png cannot be read" in sayonce("alt", "missing.png").error


def test_a_damaged_avif_is_refused_like_any_other_picture(sayonce):
    Image.new("RGB", (8, 8)).save(file := Path("damaged.avif"))
    file.write_bytes(file.read_bytes().replace(b"iloc", b"free"))
    assert "damaged.avif cannot be read" in sayonce("alt", file).error


def test_compiling_waits_until_the_vision_model_has_loaded(monkeypatch):
    """Loading changes torch's default dtype, which fails a compilation in another thread."""
    events, painted = [], threading.Event()
    painter = SimpleNamespace(is_compiled=True, paint=lambda *_, seed: painted.set())
    monkeypatch.setattr(Models, "_painter", lambda *_: painter)
    monkeypatch.setattr(Models, "_describer", lambda *_: events.append(painted.wait(0.2)))
    Models().prepare(Setup.for_describing(load_settings()).but(model="any"))
    assert painted.wait(60) and events == [False]


def test_a_picture_is_seen_as_a_viewer_shows_it(tmp_path):
    def seen(image, name, **options):
        image.save(tmp_path / name, **options)
        with opened(tmp_path / name) as saved:
            return flattened(as_shown(saved, 100))

    (turned := Image.Exif())[0x0112] = 6
    assert seen(Image.new("RGB", (400, 200)), "turned.jpg", exif=turned).size == (50, 100)
    red = seen(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "red.jpg").getpixel((0, 0))
    assert red == pytest.approx((255, 0, 0), abs=3)
    assert seen(Image.new("I;16", (8, 8), 0x8000), "deep.png").getpixel((0, 0)) == (128,) * 3
    for ink, ground in [("black", (255, 255, 255)), ("white", (0, 0, 0))]:
        (logo := Image.new("RGBA", (8, 8))).paste(ink, (4, 4, 8, 8))
        assert seen(logo, "logo.png").getpixel((0, 0)) == ground


@pytest.mark.parametrize(
    ("seen", "alt"),
    [
        ("In this image we can see a cat. In", "A cat."),
        ("The image depicts a cup on a table. The", "A cup on a table."),
        ("In the center of the image there is a cat.", "A cat."),
        ("In the front yard there is a bike.", "In the front yard there is a bike."),
        ("This is a black and white image. In this image we can see a man.", "A man."),
        ("This is a photo of a pier", "A pier."),
        ("Black and white photograph of a man.", "Black and white view of a man."),
        (
            "A dog " + "and a very long tail " * 9,
            "A dog " + "and a very long tail " * 5 + "and a very long tail.",
        ),
    ],
)
def test_what_was_seen_becomes_one_short_sentence(seen, alt):
    assert tidied(seen) == alt
