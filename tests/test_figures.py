"""Drawn figures, which is all that a machine without a GPU makes."""

import json
import re
from itertools import pairwise
from xml.etree import ElementTree

import lxml.html
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from sayonce.domain.article import Picture
from sayonce.domain.figure import Diagram, Row
from sayonce.figures.amounts import amount_in
from sayonce.figures.drawing.diagrams import draw_diagram
from sayonce.figures.drawing.lettering import is_right_to_left
from sayonce.figures.drawing.look import Look
from sayonce.figures.drawing.sheet import MARGIN
from sayonce.figures.drawing.typeface import font_for
from sayonce.figures.placing import figure_markdown
from sayonce.figures.studio import hardware
from sayonce.rendering.html import render_body
from sayonce.text.inert import inert
from scripted import refusal

FIGURE = re.compile(r"^!\[(.+)\]\((images/figure-\d+\.webp)", re.M)
PRICES = "A worm bin costs $120 and takes no meat. A bokashi bucket costs $45 and takes any meat."


def source_type(file):
    with Image.open(file) as image:
        return ElementTree.fromstring(image.info["xmp"]).find(".//{*}DigitalSourceType").text


def with_prices(asked):
    return f"{PRICES}\n\n{asked.reply()}" if asked.values["number"] == 1 else None


def one_figure(write, server, kind, reply):
    server.on("figure_places", f"1. Section 1: {kind}")
    server.on("figure_purpose", "What it costs")
    server.on("section", with_prices)
    server.on(f"figure_{kind}", reply)
    outcome = write("--words", 600)
    ((alt, _),) = FIGURE.findall(outcome.markdown)
    return outcome.json["figures"][1]["kind"], alt


def test_an_article_has_a_figure_for_each_800_words_ready_for_the_web(write):
    outcome = write("--words", 2500)
    folder, figures = outcome.folder, FIGURE.findall(outcome.markdown)

    assert outcome.err.count("so figures are drawn and no diffusion model is downloaded") == 1
    assert [file for _, file in figures] == [f"images/figure-{n}.webp" for n in (1, 2, 3)]
    assert all(20 < len(alt) <= 150 for alt, _ in figures)
    plan = json.loads((folder / "plan.json").read_bytes())
    wanted = [section for section in plan["sections"] if section["figure"]]
    sections = outcome.markdown.split("\n## ")
    assert [s.partition("\n")[0] for s in sections if "![" in s] == [s["heading"] for s in wanted]
    assert all(s["figure"]["purpose"] and s["figure"]["prompt"] for s in wanted)

    images = re.findall(r"<img [^>]+>", (folder / "index.html").read_text("utf-8"))
    assert len(images) == 4
    for attributes in (dict(re.findall(r'(\w+)="([^"]*)"', image)) for image in images):
        size = Image.open(folder / attributes["src"]).size
        assert size == (int(attributes["width"]), int(attributes["height"]))
        copies = re.findall(r"(\S+) (\d+)w", attributes["srcset"])
        assert len(copies) == 3
        for file, width in copies:
            copy = Image.open(folder / file)
            assert (copy.format, copy.width) == ("WEBP", int(width))
            assert source_type(folder / file).endswith("/digitalsourcetype/algorithmicMedia")


def test_the_house_sets_the_number_of_figures_and_their_colours(write, tmp_path, monkeypatch):
    colours = {"ground": "#ffeedd", "ink": "#111", "accents": ["#05f"]}
    monkeypatch.setenv("SAYONCE_STYLE", json.dumps({"words_per_figure": 0, "colours": colours}))
    outcome = write("--words", 900)
    assert not FIGURE.search(outcome.markdown)
    assert Image.open(outcome.folder / "cover.png").getpixel((0, 0)) == (0xFF, 0xEE, 0xDD)


def test_a_chart_shows_only_amounts_that_the_text_gives_to_those_names(write, server):
    reply = (
        "Worm bin | $120\nBokashi bucket | $45\nElectric composter | $399\nBokashi bucket | $120"
    )
    alt = "What it costs: Worm bin, $120; Bokashi bucket, $45."
    assert one_figure(write, server, "chart", reply) == ("chart", alt)


def test_a_comparison_is_read_from_a_markdown_table(write, server):
    reply = (
        "Here it is:\n| | **Worm bin** | Bokashi |\n|---|---|---|\n| Price | $120 | $45 |\n"
        "| Meat | No meat | Any meat |\n| Smell | Earthy | Sour |"
    )
    alt = "What it costs (Worm bin / Bokashi): Price, $120 / $45; Meat, No meat / Any meat."
    assert one_figure(write, server, "comparison", reply) == ("comparison", alt)


@pytest.mark.parametrize("reply", ["NONE", "1. Fly to Mars\n2. Pay $9", refusal(400, "No.")])
def test_a_figure_that_the_text_does_not_bear_out_gives_way_to_key_points(write, server, reply):
    kind, alt = one_figure(write, server, "steps", reply)
    assert kind == "points"
    assert "Mars" not in alt and "What it costs" not in alt


def test_a_small_model_may_not_join_halves_of_two_sentences(write, server):
    server.on("paragraph", lambda asked: f"{PRICES} {asked.reply()}")
    server.on(
        "figure_points",
        "1. A worm bin costs $45\n2. A worm bin costs $120\n3. Bokashi takes any meat",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAYONCE_EDIT_ROUNDS", "0")
        markdown = write("--words", 600, "--model", "scripted:1b").markdown
    assert FIGURE.findall(markdown)[0][0].endswith(
        ": A worm bin costs $120; Bokashi takes any meat."
    )


def test_a_row_goes_when_the_editor_cuts_its_grounds(write, server):
    server.on("section", lambda asked: f"{PRICES} TODO: buy zinc trays. {asked.reply()}")
    server.on("figure_points", "1. Buy zinc trays\n2. A worm bin\n3. A bokashi bucket")
    markdown = write("--words", 600).markdown
    assert FIGURE.findall(markdown)[0][0].endswith(": A worm bin; A bokashi bucket.")
    assert "zinc" not in markdown


def test_findings_keep_their_lines_beside_the_figures(write, server, monkeypatch):
    monkeypatch.setenv("SAYONCE_EDIT_ROUNDS", "0")
    server.on("section", lambda asked: f"{asked.reply()} We delve into {asked.values['number']}.")
    outcome = write("--words", 1600)
    lines = outcome.markdown.split("\n")
    tells = [finding for finding in outcome.json["findings"] if "delve" in finding["quote"]]
    assert len(tells) > 3
    assert all(finding["quote"] in lines[finding["line"] - 1] for finding in tells)


def test_revising_a_section_keeps_its_figure(write, sayonce, server):
    outcome = write("--words", 600)
    before = FIGURE.findall(outcome.markdown)
    assert sayonce("revise", outcome.json["id"], "Shorter", "--section", 1).code == 0
    assert "![" not in server.asked("revise")[0].text
    assert FIGURE.findall(outcome.markdown) == before != []


def test_figures_are_made_again_around_a_persons_edits(write, sayonce):
    outcome = write("--words", 1600)
    post, cover = outcome.folder / "index.md", (outcome.folder / "cover.png").read_bytes()
    edited = re.sub(r"^!.*figure-1.*\n\n", "My own line.\n\n", outcome.markdown, flags=re.M)
    post.write_text(edited.replace("slug:", "weight: 3 # mine\nslug:"), "utf-8")

    made = sayonce("figures", outcome.json["id"], "--json").json
    assert [figure["name"] for figure in made] == ["cover", "2"]
    assert "My own line." in outcome.markdown and "weight: 3 # mine\n" in outcome.markdown
    assert (outcome.folder / "cover.png").read_bytes() != cover
    assert len(list(outcome.folder.glob("sized/*"))) == 5

    assert sayonce("figures", outcome.json["id"], "Figure-1").code == 0
    assert len(FIGURE.findall(outcome.markdown)) == 2
    assert "the choices are cover, 1, 2" in sayonce("figures", outcome.json["id"], "7").error


def test_a_persons_own_images_stay_and_a_new_figure_takes_the_next_number(write, sayonce):
    outcome = write("--words", 900)
    folder, (alt, file) = outcome.folder, FIGURE.findall(outcome.markdown)[0]
    Image.new("RGB", (9, 9)).save(folder / "cover.png")
    linked = outcome.markdown.replace(f"![{alt}]({file})", f"[![Mine](./{file})](/big)\nCredit")
    (folder / "index.md").write_bytes(linked.replace("\n", "\r\n").encode())
    plan = json.loads((folder / "plan.json").read_bytes())
    plan["sections"][1]["figure"] = {"kind": "points"}
    (folder / "plan.json").write_text(json.dumps(plan))

    made = sayonce("figures", outcome.json["id"], "--json").json
    assert [(figure["name"], figure["section"]) for figure in made] == [("1", 1), ("2", 2)]
    assert Image.open(folder / "cover.png").size == (9, 9)
    assert outcome.markdown.count(file) == 1 and f"{file})](/big)\nCredit" in outcome.markdown
    assert not re.search(rb"(?<!\r)\n", (folder / "index.md").read_bytes())


def test_a_plan_with_no_art_direction_gets_figures(write, sayonce):
    planned = write("--words", 900, "--plan-only")
    plan = json.loads((file := planned.folder / "plan.json").read_bytes())
    del plan["art"]
    for section in plan["sections"]:
        del section["figure"]
    file.write_text(json.dumps(plan))
    assert len(FIGURE.findall(sayonce("resume", planned.json["id"], "--json").markdown)) == 1


def test_a_figure_that_no_font_can_draw_is_reported_and_the_article_kept(write, server):
    server.on("figure_places", "1 steps")
    server.on("figure_purpose", "Unassigned \U000e0fff\u0378 \U00013000")
    server.on("section", with_prices)
    server.on("figure_steps", "1. A worm bin\n2. A bokashi bucket")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        outcome = write("--words", 600)
    assert "No font here" in outcome.json["figures"][1]["fault"]
    assert f"It is left out. `sayonce figures {outcome.json['id']} 1` tries again." in outcome.err
    assert yaml.safe_load(outcome.markdown.split("---\n")[1])["cover"]
    assert not FIGURE.search(outcome.markdown)


@pytest.mark.parametrize("kind", ["steps", "points", "comparison", "chart"])
@pytest.mark.parametrize("text", ["Q", "W" * 200, "long words " * 40, "Очень длинные слова " * 9])
def test_text_of_any_length_stays_inside_the_margins(kind, text):
    cells = {"comparison": (text,) * 3, "chart": ("1,200,000 kilometres",)}.get(kind, ())
    rows = (Row(label=text, cells=cells),) * (4 if kind == "comparison" else 6)
    diagram = Diagram(kind=kind, title=text, rows=rows, sides=(text,) * 3)
    image, alt = draw_diagram(diagram, Look.of(text, "en"), seed=1)
    body = image.convert("L").crop((0, 211, image.width, image.height))
    paper = body.getpixel((0, 0))
    left, top, right, bottom = body.point(lambda shade: 255 * (shade != paper)).getbbox()
    assert min(left, body.width - right) >= MARGIN - 4
    assert min(top, body.height - bottom) >= 30
    assert len(alt) <= 150


def test_bars_are_in_proportion():
    rows = (Row(label="a", cells=("1.000,0 kg",)), Row(label="b", cells=("250 kg",)))
    image, _ = draw_diagram(Diagram(kind="chart", title="t", rows=rows), Look.of("t", "de"), 1)
    paper, lengths = image.getpixel((0, 300)), set()
    for y in range(211, image.height):
        shades = [image.getpixel((x, y)) for x in range(MARGIN, image.width)]
        run = next((n for n, pair in enumerate(pairwise(shades), 1) if len(set(pair)) > 1), 0)
        lengths |= {run} if shades[0] != paper and run > 50 else set()
    assert max(lengths) / min(lengths) == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize("text", ["2-3 weeks", "-5 °C", "none", "2 to 3"])
def test_a_bar_needs_one_plain_number(text):
    assert amount_in(text, "en") is None


def test_a_latin_name_in_another_script_takes_its_own_font():
    text = "Bokashi 2 बाल्टी में"
    if (font := font_for(text, "hi")) is None:
        pytest.skip("This machine has no Devanagari font.")
    assert "".join(run for run, _ in font.runs(text)) == text
    assert all(face is font.main for run, face in font.runs(text) if not run.isascii())
    assert is_right_to_left("התקנת PostgreSQL") and not is_right_to_left("The word שלום is old")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*"[]()<>\"'\\`*_&!~ a", "&amp;", "](x)", "<b>", "[^1]"])).map("".join)
)
def test_alt_text_and_captions_stay_text(text):
    text = f"a {' '.join(text.split())} z".replace("  ", " ")
    markdown = figure_markdown(Picture(file="f.webp", alt=text, width=1, height=1), text)
    assert inert(markdown) == markdown
    assert [t.type for t in MarkdownIt().parse(markdown)[1].children] == ["image"]
    figure = lxml.html.fromstring(render_body(markdown).html)
    assert figure.find("img").get("alt") == figure.find("figcaption").text == text


@pytest.mark.parametrize(
    ("card", "ram", "reason"),
    [
        (("H100", 80, 9), 8, ""),
        (("RTX 3060", 12, 8), 32, ""),
        (("RTX 3060", 12, 8), 16, "needs 24 GB of RAM"),
        (("RTX 3050", 4, 8), 64, "under 6 GB"),
        (("T4", 16, 7), 64, "too old"),
    ],
)
def test_the_default_model_is_used_only_where_it_fits(monkeypatch, card, ram, reason):
    name, memory, generation = card
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setattr(
        hardware, "nvidia_card", lambda: hardware.Card(name, memory << 30, generation)
    )
    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": ram << 30}))
    assert reason in hardware.unfit_because() and bool(reason) == bool(hardware.unfit_because())
