"""What a model meant is found, however it dressed it up. Anything else is refused, not a crash."""

import json
from contextlib import suppress
from functools import partial

from hypothesis import assume, example, given
from hypothesis import strategies as st

from generated import SENTENCES, one, seeded, soup
from sayonce.llm.backend import Reply
from sayonce.llm.gateway import UnusableReplyError
from sayonce.llm.replies import read_choice, read_line, read_list, read_prose, read_yes

ITEMS = one(
    "Where to put the hive",
    "Why do bees swarm?",
    "10 mistakes of the first year",
    "2.5 kg of sugar feeds a colony for a week.",
    "-5 °C is no danger to a cluster.",
    "Water: how much, and where",
    "What the <video> tag shows",
    "C# and snake_case names",
    'The "waggle" dance',
    "Größe und Gewicht",
    "蜂箱的位置",
)
MARKS = one(
    *("{n}. {}", "{n}) {}", "({n}) {}", "{n}: {}", "{n}、{}", "{n}.  **{}**", "**{n}. {}**"),
    *(
        "**{n}.** {}",
        "### {n}. {}",
        "## {}",
        "- {}",
        "* {}",
        "+ {}",
        "• {}",
        "– {}",
        "  - {}",
        "  {n}. {}",
    ),
    "{letter}) {}",
)
OPENINGS = one("", "", "Here are the items:\n\n", "Sure, here is the list:\n")
CLOSINGS = one("", "", "\n", "\n\nI hope this helps!", "\n\nLet me know if you need any changes.")
WRAPPINGS = one("{}", "{}", "\n{}\n", "```\n{}\n```", "```markdown\n{}\n```")
ENDINGS = one("\n", "\n", "\r\n")
READERS = [
    read_list,
    read_line,
    read_yes,
    partial(read_choice, letters="ABC"),
    partial(read_prose, language="en"),
]


@st.composite
def dressed(draw, text, openings=OPENINGS):
    whole = draw(WRAPPINGS).format(draw(openings) + text + draw(CLOSINGS))
    return Reply(text=whole.replace("\n", draw(ENDINGS)).strip())


def listed(items, mark):
    return [mark.format(item, n=n, letter=chr(96 + n)) for n, item in enumerate(items, 1)]


@seeded(300)
@given(soup('"', "“", "[", "]", "{", '"a":', "Title:", "Sure:", "yes", "B"), st.booleans())
@example("[" * 5000, False)
@example("1" * 5000, False)
@example('["\\ud83d bees."]', False)
def test_any_reply_is_read_or_refused(text, cut_off):
    for read in READERS:
        with suppress(UnusableReplyError):
            found = read(Reply(text=text, cut_off=cut_off))
            assert found not in ("", [])
            json.dumps(found, ensure_ascii=False).encode()


@seeded(300)
@given(st.lists(ITEMS, min_size=2, max_size=12), MARKS, one("\n", "\n\n"), st.data())
def test_a_list_is_found_in_any_style_without_its_details(items, mark, between, data):
    detail = data.draw(one("", "", "\n     - A detail.", "\n     It matters."))
    lines = [line + detail for line in listed(items, mark)]
    assert read_list(data.draw(dressed(between.join(lines)))) == items


@seeded(50)
@given(st.lists(ITEMS, min_size=1, max_size=5), one("{}", "```json\n{}\n```"), st.booleans())
def test_a_list_is_found_in_json(items, wrapping, nested):
    value = {"items": [{"n": 1, "text": item} for item in items]} if nested else items
    assert read_list(Reply(text=wrapping.format(json.dumps(value, indent=2)))) == items


@seeded(150)
@given(st.lists(ITEMS, min_size=1, max_size=5), MARKS, st.data())
def test_a_list_that_is_cut_off_gives_only_whole_items(items, mark, data):
    as_json = data.draw(st.booleans())
    text = json.dumps(items, indent=2) if as_json else "\n".join(listed(items, mark))
    with suppress(UnusableReplyError):
        found = read_list(Reply(text=text[: data.draw(st.integers(0, len(text)))], cut_off=True))
        assert found == items[: len(found)]


@seeded(150)
@given(ITEMS, one("{}", "# {}", "**{}**", "Title: {}", "**Title:** {}", "“{}”"), st.data())
def test_a_line_is_found_without_its_label_or_its_marks(line, form, data):
    assume("“" not in form or '"' not in line)
    assert read_line(data.draw(dressed(form.format(line)))) == line


@seeded(100)
@given(
    one(*"ABC"),
    one(
        *("{}", "{}.", "**{}**", "({})", "Answer: {}", "Outline {} is the best.", "{} is best."),
        *("A good outline flows, so {}.", "I choose {}, as it is specific."),
    ),
)
def test_a_vote_is_found(letter, form):
    assert "ABC"[read_choice(Reply(text=form.format(letter)), "ABC")] == letter


@seeded(150)
@given(st.lists(st.lists(SENTENCES, min_size=1, max_size=3).map(" ".join), min_size=1), st.data())
def test_prose_is_found_without_its_heading_its_chat_or_its_half_sentence(paragraphs, data):
    prose = "\n\n".join(paragraphs)
    openings = one("", "## Water\n\n", "Here is the section:\n\n", "Sure! Here it is:\n\n# W\n")
    found = read_prose(data.draw(dressed(prose, openings)), "en")
    assert found == prose
    assert read_prose(Reply(text=f"{prose} And then the", cut_off=True), "en") == prose
