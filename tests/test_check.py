"""`sayonce check`: each check on a post that has its fault, and on posts that only seem to."""

import json
from pathlib import Path

import pytest

from posts import ECHOING, LAST, POST, REPEAT, ending_with, saved

LONG = " ".join(f"Spoke {n} takes {n + 40} turns of the key." for n in range(21))
DEFINED = "A tyre lever is a flat tool that prises the bead over the rim."


@pytest.fixture
def findings(sayonce):
    def run(text, *flags):
        outcome = sayonce("check", saved(text), "--json", *flags)
        found = json.loads(outcome.out)["findings"]
        assert outcome.code == bool(found)
        return found

    return run


def names(found):
    return {finding["check"] for finding in found}


def test_a_clean_post_passes_whatever_its_code_holds(sayonce):
    outcome = sayonce("check", saved(POST))
    assert (outcome.code, outcome.out) == (0, "")


def test_a_finding_gives_its_file_line_and_quote(sayonce, findings):
    (finding,) = findings(ECHOING)
    assert set(finding) == {"check", "line", "quote", "message"}
    assert (finding["check"], finding["quote"]) == ("restatement", REPEAT)
    assert REPEAT in ECHOING.splitlines()[finding["line"] - 1]
    assert "line 15" in finding["message"]
    assert sayonce("check", "post.md").out.startswith(f"post.md:{finding['line']}: restatement: ")


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (
            "restatement",
            ending_with("Roughen the rubber with sandpaper and spread on thin cement."),
        ),
        ("closing-summary", ending_with("By following these steps, you will be riding again.")),
        ("closing-summary", ending_with("In short, rough rubber and thin cement make it stick.")),
        ("machine-tell", ending_with("Patience plays a pivotal role.")),
        ("placeholder", ending_with("Buy [insert product name] first.")),
        ("chat-leftover", ending_with("I hope this helps!")),
        ("long-paragraph", ending_with(LONG)),
        ("long-section", ending_with("\n\n".join([LONG] * 2))),
        ("same-opening", POST.replace("Roughen the rubber", "Shift to the shade and scrub")),
        ("title", POST.replace("puncture", "puncture " + "at the roadside " * 4)),
        ("description", f"---\ndescription: Too short.\n---\n{POST}"),
        ("keyword", f"---\nkeywords: [tubeless sealant]\n---\n{POST}"),
        (
            "defined-twice",
            ending_with("A tyre lever is a plastic tool for lifting a tyre off its rim.").replace(
                "Rim brakes", f"{DEFINED} Rim brakes"
            ),
        ),
    ],
)
def test_each_fault_is_found_and_can_be_switched_off(findings, check, text):
    assert check in names(findings(text))
    Path("sayonce.toml").write_text(f"[checks]\n{check} = false\n")
    assert check not in names(findings(text))


@pytest.mark.parametrize(
    "sentence",
    [
        "Never pump up the inner tube and hold it under water to see where bubbles rise.",
        "Pump up the inner tube to 15 psi and hold it under water to see where bubbles rise.",
    ],
)
def test_a_changed_fact_is_no_restatement(findings, sentence):
    assert findings(ending_with(sentence)) == []


def test_studies_may_show_what_is_cited(findings):
    assert findings(ending_with("Studies show that cold slows it.[^1]")) == []


def test_a_conclusion_may_recap_but_not_copy(findings):
    closing = "Practise once at home, in daylight."
    recap = "Overall, pump up the tube, look for bubbles in water, and patch the hole."
    assert findings(POST.replace(closing, f"{closing} {recap}")) == []
    copy = "Shift to the smallest sprocket before you open the quick release."
    assert names(findings(POST.replace(closing, f"{closing} {copy}"))) == {"restatement"}


def test_a_preview_is_blamed_and_not_the_section(findings):
    preview = "We will pump up the inner tube and hold it under water to see where bubbles rise."
    road_map = f"{preview} Then we will go shopping."
    found = findings(POST.replace("the routine.", f"the routine. {road_map}"))
    assert " ".join(finding["quote"] for finding in found) == road_map


def test_house_style_comes_from_the_settings(findings):
    saved("Keep it short. Do not stop. Ride on.", "sample.md")
    Path("sayonce.toml").write_text(
        '[style]\nbanned = ["chalk"]\npreferred = {tyre = "tire"}\n'
        'heading_case = "title"\nvoice_samples = ["sample.md"]\n'
    )
    found = findings(POST)
    assert names(found) == {"house-terms", "heading-case", "voice"}
    terms = [finding["message"] for finding in found if finding["check"] == "house-terms"]
    assert terms == ["uses “tyre” for “tire”", "uses the banned term “chalk”"]


def test_another_language_is_recognised_and_checked(findings):
    repeat = "Den Schlauch aufpumpen und unter Wasser halten, bis Blasen aufsteigen."
    post = (
        "## Loch finden\n\nPumpen Sie den Schlauch auf und halten Sie ihn unter Wasser, bis Blasen "
        "aufsteigen.\n\n## Kleben\n\nDer Flicken braucht eine saubere und raue Stelle. "
        f"{repeat}\n\n## Fazit\n\nÜben Sie das einmal zu Hause.\n"
    )
    assert [finding["quote"] for finding in findings(post)] == [repeat]


@pytest.mark.parametrize(
    "data",
    [ECHOING.replace("\n", "\r\n").encode("utf-8-sig"), ECHOING.encode("utf-16")],
    ids=["notepad", "utf-16"],
)
def test_a_post_reads_the_same_however_it_was_saved(sayonce, data):
    expected = sayonce("check", saved(ECHOING)).out
    Path("post.md").write_bytes(data)
    assert sayonce("check", "post.md").out == expected


@pytest.mark.parametrize("text", ["", "\n\n", "# Only a title\n", "---\ntitle: A\n---\n", LAST])
def test_next_to_nothing_is_clean(findings, text):
    assert findings(text) == []


def test_bad_input_is_named(sayonce):
    assert "missing.md" in sayonce("check", "missing.md").error
    assert "1,024 KB" in sayonce("check", saved("word " * 250_000)).error
    Path("sayonce.toml").write_text("[checks]\nrestatment = false\n")
    assert "did you mean 'restatement'" in sayonce("check", saved(POST)).error
