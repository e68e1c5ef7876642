import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayonce.domain.finding import Edit, Finding, Overlap, Patch, Round
from sayonce.domain.plan import Plan, Section, Thought
from sayonce.domain.record import Call, Record, Usage
from sayonce.rendering.report import render_report
from sayonce.rendering.report_diff import word_diff
from sayonce.rendering.report_heat import heat_map
from sayonce.rendering.report_timeline import timeline
from sayonce.rendering.report_tree import forks
from sayonce.rendering.report_units import clock, dollars, duration
from sayonce.templating import Templates

DAY = 86_400
USAGE = Usage(calls=2, input_tokens=12_000, output_tokens=3400, seconds=252, cost=None)
RECORD = Record(
    id="a1b2",
    status="finished",
    folder="outputs/compost",
    title="Composting indoors",
    model="scripted",
    seed=7,
    words=2480,
    target_words=2500,
    total=USAGE,
    stages={"draft": USAGE},
)
PLAN = Plan(angle="Small bins work", sections=(Section(heading="Bins", points=("Any box",)),))
FINDING = Finding(check="restatement", block=3, line=12, quote="Worms eat.", message="Said before.")
NO_OVERLAP = Overlap(headings=(), repeats=(), closest=())
OVERLAP = Overlap(headings=("", "Bins"), repeats=((0,), (2, 0)), closest=((0.45,), (0.75, 0.6)))
EDIT = Edit(
    markdown="", rounds=(), open_findings=(), overlap_before=NO_OVERLAP, overlap_after=NO_OVERLAP
)


def report(record=RECORD, tree=(), calls=(), **edit):
    return render_report(record, PLAN.but(tree=tree), EDIT.but(**edit), calls, Templates())


def words_of(html):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]+>", " ", html, flags=re.DOTALL).split())


def thought(id, parent, kind, **fields):
    return Thought(id=id, parent=parent, kind=kind, **{"lines": (f"Thought {id}",), **fields})


def call(started, seconds, step="draft/1", cost=0):
    return Call(
        step=step, started=started, seconds=seconds, input_tokens=900, output_tokens=80, cost=cost
    )


def one_round(*patches):
    return (Round(patches=patches),)


def test_a_report_with_nothing_to_chart_says_so_in_each_section():
    html = report()
    assert html.count('class="empty"') == html.count("<section") == 5
    assert "Words 2,480 for a target of 2,500" in words_of(html)
    assert "Cost unknown" in words_of(html)


def test_serious_findings_come_first():
    serious = FINDING.but(line=90, message="A point is missing.", serious=True)
    words = words_of(report(open_findings=(FINDING, serious)))
    assert words.index("A point is missing.") < words.index("Said before.")


def test_the_tree_is_a_row_for_each_decision_with_the_chosen_thought_first():
    tree = [
        thought(0, None, "angle"),
        thought(1, None, "angle", chosen=True),
        thought(2, 0, "outline"),
        thought(3, 1, "outline", chosen=True),
        thought(4, 3, "points", fault="overlaps"),
        thought(5, 3, "points", chosen=True),
    ]
    rows = [([t.id for t in fork.thoughts], fork.on_path) for fork in forks(tree)]
    assert rows == [([1, 0], True), ([2], False), ([3], True), ([5, 4], True)]


def test_a_thought_shows_its_votes_score_and_fault():
    tree = (
        thought(0, None, "angle", votes=0, score=0.5),
        thought(1, 0, "points", label="pH and DIY bins", fault="It overlaps."),
    )
    words = words_of(report(tree=tree))
    assert "#0 0 votes score 0.50" in words
    assert "pH and DIY bins from #0" in words
    assert "#1 score 0.00 Thought 1 Dropped: It overlaps." in words


def test_the_heat_map_names_the_introduction_and_bands_similarity():
    rows = heat_map(OVERLAP).rows
    assert [row.heading for row in rows] == ["Introduction", "Bins"]
    assert [cell.band for row in rows for cell in row.cells] == ["ordinary", "alike", "related"]


def test_repeats_are_counted_before_and_after():
    after = OVERLAP.but(repeats=((0,), (0, 0)))
    assert "Repeats 0 2 before editing" in words_of(
        report(overlap_before=OVERLAP, overlap_after=after)
    )


def test_a_pass_shows_changed_words_and_the_lessons_of_rejected_patches():
    kept = Patch(finding=FINDING, old="Worms eat scraps daily.", new="Worms eat peelings daily.")
    rejected = Patch(finding=FINDING, old="Cut me.", new="", lesson="It lost a point.")
    html = report(rounds=one_round(kept, rejected))
    assert "Worms eat <del>scraps</del><ins>peelings</ins> daily." in html
    assert "1 patch kept, 1 rejected" in words_of(html)
    assert "Lesson: It lost a point." in words_of(html)


@given(st.text("ab 字\n.'"), st.text("ab 字\n.'"))
def test_a_diff_holds_both_texts_whole(old, new):
    spans = word_diff(old, new)
    assert ("".join(s.old for s in spans), "".join(s.new for s in spans)) == (old, new)


def test_neighbouring_changes_read_as_one():
    assert word_diff("Keep big red bins", "Keep a blue box") == [
        ("Keep ", "Keep "),
        ("big red bins", "a blue box"),
    ]


def test_overlapping_calls_take_separate_lanes_and_free_them():
    bars = timeline([call(5, 10), call(0, 10), call(10, 1), call(6, 1, "edit/1")]).bars
    assert [(bar.start, bar.lane) for bar in bars] == [(0, 0), (5, 1), (6, 0), (10, 0)]


def test_a_pause_of_days_is_cut_from_the_chart_and_named():
    calls = [call(1000, 30), call(1030 + 3 * DAY, 10)]
    assert timeline(calls).seconds == 40
    assert "leaves out: 3 d." in words_of(report(calls=calls))


def test_a_long_call_is_no_pause():
    assert not timeline([call(0, 900), call(1, 1), call(800, 1)]).pauses


@pytest.mark.parametrize("calls", [[call(0, 0)], [call(n / 10, 30) for n in range(1500)]])
def test_every_call_has_a_bar(calls):
    assert report(calls=calls).count("<rect") == len(calls)


def test_unknown_free_and_tiny_costs_are_told_apart():
    costs = [None, 0, 0.00001, 0.0123, 12.5]
    assert list(map(dollars, costs)) == ["unknown", "free", "<$0.0001", "$0.0123", "$12.50"]


def test_durations_use_at_most_two_units():
    seconds = [0.42, 59.7, 252, 3 * DAY + 7300]
    assert list(map(duration, seconds)) == ["0.4 s", "1 min", "4 min 12 s", "3 d 2 h"]


def test_the_clock_shows_hours_only_when_there_are_some():
    assert list(map(clock, [0, 90, 7500])) == ["0:00", "1:30", "2:05:00"]


def test_text_stays_text():
    text = '"><script>{{ 6 * 7 }}</script>'
    finding = FINDING.but(check=text, quote=text, message=text)
    html = report(
        RECORD.but(id=text, title=text, model=text, stages={text: USAGE}),
        tree=(thought(0, None, "points", label=text, lines=(text,), fault=text),),
        calls=[call(0, 1, text)],
        open_findings=(finding,),
        rounds=one_round(Patch(finding=finding, old=text, new=f"{text} {text}", lesson=text)),
        overlap_before=OVERLAP.but(headings=("", text)),
    )
    assert "<script" not in html
    assert "{{ 6 * 7 }}" in html
