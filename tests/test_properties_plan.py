"""The plan is a contract, whoever wrote it: a person in plan.json, or any model."""

import json
import random
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from generated import one, seeded
from sayonce.domain.plan import Plan, Section, body_words
from sayonce.text.coverage import names

BUDGETS = st.lists(st.integers(1, 5000), min_size=1, max_size=20)
RETYPED = one(str, str.upper, " {} ".format, lambda text: text.replace(" ", "  "))


def sections(budgets):
    return [
        {"heading": f"Part {n}", "points": [f"Point {n} a", f"Point {n} b"], "words": words}
        for n, words in enumerate(budgets)
    ]


@seeded(200)
@given(BUDGETS, st.integers(300, 20_000))
def test_fitted_budgets_add_up_and_keep_their_order_and_the_plan_reads_back(budgets, words):
    plan = Plan(angle="", sections=sections(budgets)).fitted_to(wanted := body_words(words))
    fitted = [section.words for section in plan.sections]
    assert abs(sum(fitted) - wanted) <= len(budgets)
    assert sorted(fitted) == [new for _, new in sorted(zip(budgets, fitted, strict=True))]
    assert Plan.model_validate_json(plan.model_dump_json()) == plan


@seeded(100)
@given(st.integers(2, 6), RETYPED, st.data())
def test_a_point_or_heading_typed_twice_is_refused(count, retyped, data):
    typed = sections([100] * count)
    source, target = data.draw(st.permutations(typed))[:2]
    if data.draw(st.booleans()):
        target["heading"] = retyped(source["heading"])
    else:
        target["points"].append(retyped(source["points"][0]))
    with pytest.raises(ValidationError, match="appears twice"):
        Plan(angle="", sections=typed)


@pytest.mark.parametrize("blank", [{"heading": " "}, {"points": [""]}, {"points": ["A", "\n"]}])
def test_a_blank_heading_or_point_is_refused(blank):
    with pytest.raises(ValidationError):
        Section(**sections([100])[0] | blank)


def unruly(seed, faults):
    """A model whose lists have these faults now and then. The same request gets the same reply."""

    def answer(asked):
        chance = random.Random(f"{seed}{asked.identity}")
        items = [re.sub(r"^\d+\. ", "", line) for line in asked.reply().splitlines()]
        match chance.choice([*faults, None]):
            case "repeats itself":
                items = [items[0], items[0].upper(), *items]
            case "says the same everywhere":
                items = ["Bees need water", "bees need water.", *items[2:]]
            case "frames":
                items = ["Introduction", *items, "Conclusion", "FAQ"]
            case "stops short":
                items = items[:1]
            case "runs on":
                items = asked.reply(count=15).splitlines()
            case "refuses":
                return "I cannot help with that."
        return "\n".join(f"{n}. {item}" for n, item in enumerate(items, 1))

    return answer


FAULTS = one(
    "repeats itself", "says the same everywhere", "frames", "stops short", "runs on", "refuses"
)


@seeded(8)
@given(
    seed=st.integers(0, 99),
    faults=st.lists(FAULTS, min_size=1, max_size=3),
    words=one(300, 700, 1200),
    covers=st.lists(one("swarming", "cost", "stings", "winter feeding"), unique=True, max_size=3),
    small=st.booleans(),
)
def test_the_planner_keeps_the_rules_or_says_why_it_cannot(
    write, server, monkeypatch, seed, faults, words, covers, small
):
    monkeypatch.setenv("SAYONCE_SMALL_MODEL", str(small))
    monkeypatch.setenv("SAYONCE_HOME", tempfile.mkdtemp(dir=Path.cwd()))
    for kind in ("outline", "points"):
        server.on(kind, unruly(seed, faults))
    flags = [flag for item in covers for flag in ("--must-cover", item)]
    outcome = write("--plan-only", "--words", words, *flags)
    if outcome.code:
        assert re.search("no outline|no points|no usable reply", outcome.error)
        return
    plan = Plan(**json.loads((outcome.folder / "plan.json").read_text("utf-8")))
    said = [text.casefold() for each in plan.sections for text in (*each.points, *each.reserve)]
    assert len(set(said)) == len(said)
    assert not {"Introduction", "Conclusion", "FAQ"} & set(plan.headings)
    assert abs(sum(each.words for each in plan.sections) - body_words(words)) <= len(plan.sections)
    assert sorted(item for each in plan.sections for item in each.covers) == sorted(covers)
    for section in plan.sections:
        assert all(names(item, " ".join(section.points)) for item in section.covers)
