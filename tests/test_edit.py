"""`sayonce edit`: what a patch may change in a person's post, and what it may not."""

from pathlib import Path

import pytest

from posts import ECHOING, LAST, POST, REPEAT, ending_with, saved
from sayonce.editing.survivors import standing_alone

TELL = "A `cold` patch is a game-changer for 2 [commuters](https://example.com/ride)."
MENDED = "A `cold` patch is a real help for 2 [commuters](https://example.com/ride)."
BORDERLINE = "Bubbles in a bowl of water give away where an inner tube leaks."


@pytest.fixture
def edit(sayonce, server):
    def run(text, *flags):
        run.outcome = sayonce("edit", saved(text), "--output", "new.md", "--force", *flags)
        assert run.outcome.code == 0, run.outcome.err
        assert Path("post.md").read_bytes() == text.encode()
        return Path("new.md").read_bytes().decode()

    return run


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_repeat_goes(edit, newline):
    assert edit(ECHOING.replace("\n", newline)) == POST.replace("\n", newline)
    assert any(line.startswith("-") and REPEAT in line for line in edit.outcome.out.splitlines())


def test_an_existing_file_is_not_replaced_unasked(sayonce, server):
    assert "--force" in sayonce("edit", saved(ECHOING), "--output", "post.md").error
    assert Path("post.md").read_text() == ECHOING


@pytest.mark.parametrize(("verdict", "kept"), [("Yes.", False), ("No.", True)])
def test_the_model_decides_a_borderline_pair(edit, server, verdict, kept):
    server.on("restates", verdict)
    assert (BORDERLINE in edit(ending_with(BORDERLINE))) == kept
    assert [BORDERLINE in asked.text for asked in server.asked("restates")] == [True]


def test_a_repeat_stays_if_it_holds_the_only_citation(edit, server):
    cited = ending_with(REPEAT.replace("water", "[water](https://example.com/tub)"))
    assert "https://example.com/tub" in edit(cited)
    assert "restatement" in edit.outcome.err


@pytest.mark.parametrize(
    ("rewrite", "lesson"),
    [
        (MENDED.replace("`cold`", "cold"), "`cold`"),
        (MENDED.replace("example.com", "example.org"), "Keep every link"),
        (MENDED.replace("2", "900"), "900 is not in the original"),
        (MENDED.replace("real help", "real help in Paris"), "Paris is not in the original"),
        (TELL.replace("is a", "is truly a"), "stock phrase"),
    ],
)
def test_a_rejected_patch_teaches_its_retry(edit, server, rewrite, lesson):
    server.on("rewrite", lambda _: rewrite if len(server.asked("rewrite")) == 1 else MENDED)
    assert edit(ending_with(TELL)) == ending_with(MENDED)
    first, second = server.asked("rewrite")
    assert lesson in second.text.removeprefix(first.text.partition("Reply with")[0])


def test_tries_are_capped_and_the_fault_is_listed(edit, server):
    server.on("rewrite", TELL)
    assert edit(ending_with(TELL)) == ending_with(TELL)
    assert len(server.asked("rewrite")) == 3
    assert "new.md:23: machine-tell" in edit.outcome.err


def test_the_read_through_counts_only_real_quotations(edit, server):
    server.on("joins", f"term | {LAST} | say cement\nvoice | Nobody wrote this sentence. | shifts")
    server.on("rewrite", "Wait until the cement looks dry.")
    assert edit(POST) == POST.replace(LAST, "Wait until the cement looks dry.")
    assert len(server.asked("joins")) == len(server.asked("rewrite")) == 1


def test_a_small_model_judges_nothing(edit, server):
    edit(ending_with(BORDERLINE), "--model", "scripted-1b")
    assert server.asked("restates", "joins") == []


def test_house_terms_are_swapped_outside_code(edit):
    Path("sayonce.toml").write_text(
        '[style]\npreferred = {echo = "say", "flat tyre" = "empty tyre"}'
    )
    assert edit(POST) == POST.replace("A flat tyre", "An empty tyre")


def test_a_second_try_pays_for_nothing(edit, server):
    server.on("rewrite", MENDED)
    edit(ending_with(TELL))
    server.reset()
    assert edit(ending_with(TELL)) == ending_with(MENDED)
    assert server.requests == []


def test_a_sentence_is_not_left_dangling(edit, server):
    leaning = "This trick fails on very slow leaks."
    server.on("rewrite", leaning)
    assert f"{REPEAT} {leaning}" in edit(ending_with(f"{REPEAT} {leaning}"))


@pytest.mark.parametrize(
    ("cut", "survivor", "alone"),
    [
        ("Tempo, or speed, is vital.", "It is measured in beats.", "Tempo is measured in beats."),
        ("In short, chords are rich.", "Their notes blend.", "Chords' notes blend."),
        ("Oil is costly.", "For example, a barrel costs plenty.", "A barrel costs plenty."),
        ("Oil is costly.", "It is hard to say why.", ""),
        ("A show is a stage for artists.", "They sell work there.", ""),
        ("Without harmony, music would be thin.", "It is the base.", ""),
    ],
)
def test_a_survivor_is_mended_in_code_only_when_that_is_safe(cut, survivor, alone):
    assert standing_alone(cut, survivor) == alone
