"""Reading a calendar as people export it, importing it again, and exporting it."""

import csv
import datetime
import io
import json
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from machines import open_jobs
from sayonce.calendar.formulas import guarded, unguarded
from sayonce.calendar.reading.dates import read_date
from sayonce.store.entries import Entries

YEAR = datetime.date.today().year + 3
POSTS = [
    ("Crème fraîche at £5 a tub", "dairy", datetime.date(YEAR, 5, 14), ""),
    ("Knives, boards and bowls", "kitchen kit", datetime.date(YEAR, 6, 2), "In progress"),
    ("Proving dough overnight", "cold proof", datetime.date(YEAR, 6, 9), "Not published"),
    ("Buying a mixer", "mixer", datetime.date(YEAR, 4, 1), "✅ Published"),
]
WANTED = [(topic, f"{day}T09:00:00") for topic, _, day, _ in POSTS[:3]]
HEADER = ("Title", "Keyword", "Publish Date", "Status")


def table(dates="{:%Y-%m-%d}", header=HEADER, above=(), **dialect):
    text = io.StringIO()
    spell = dates if callable(dates) else dates.format
    rows = [(topic, keyword, spell(day), status) for topic, keyword, day, status in POSTS]
    csv.writer(text, **dialect).writerows([*above, header, *rows])
    return text.getvalue()


@pytest.fixture
def load(sayonce):
    def run(content, *flags):
        if content is not None:
            Path("plan.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return sayonce("calendar", "import", "plan.csv", "--json", *flags)

    return run


@pytest.fixture
def listed(sayonce):
    def run(*fields):
        return [tuple(map(post.get, fields)) for post in sayonce("calendar", "list", "--json").json]

    return run


def dated(outcome):
    return [(brief["topic"], brief["publish_at"]) for brief in json.loads(outcome.out)]


def rows(*lines, header="Title,Date"):
    return "\n".join([header, *lines]).replace("Y-", f"{YEAR}-")


SAVED = {
    "clean": table(),
    "semicolons in Windows-1252": table("{:%d.%m.%Y}", delimiter=";")
    .replace("✅", "")
    .encode("cp1252"),
    "tabs in UTF-16": table("{0.month}/{0.day}/{0:%y}", delimiter="\t").encode("utf-16"),
    "Notion": table("{:%B %d, %Y}", ("Name", "Tags", "Date", "Status")).encode("utf-8-sig"),
    "titles above": table(above=[["sep=;"], ["Title", "Q2, draft"], []], delimiter=";"),
    "shouting": table("{:%a %d-%b-%y}", (" WORKING TITLE ", "x", "due_date (UK)", "STATE")),
    "names of its own": table(header=("Our Story Topic", "Source", "Publish Date/Time", "Status")),
    "old Mac": table("{:%Y/%m/%d}", lineterminator="\r", quoting=csv.QUOTE_ALL),
    "serial numbers": table(lambda day: (day - datetime.date(1899, 12, 30)).days),
    "decomposed": table().replace("è", "e\u0300").replace("at £", "at\xa0£") + ",,,\n\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_it_is_saved_a_calendar_gives_the_same_briefs(load, listed, content):
    outcome = load(content, "--dry-run")
    assert (outcome.code, dated(outcome)) == (0, WANTED)
    assert "3 new, 1 finished" in outcome.err
    assert listed() == []


def test_a_workbook_is_read_from_its_calendar_sheet_and_rows_keep_their_numbers(load):
    with xlsxwriter.Workbook("plan.csv") as book:  # told by its content, whatever its name
        book.add_worksheet("Empty")
        book.add_worksheet("Read me").write_row(0, 0, ["Title", "Our plan"])
        sheet, as_date = book.add_worksheet("Spring"), book.add_format({"num_format": "dd/mm/yy"})
        sheet.write_row(3, 2, [*HEADER, "Word count"])
        for number, (topic, keyword, day, status) in enumerate(POSTS, 4):
            sheet.write_row(number, 2, [topic, keyword, "", status, 1200])
            sheet.write_datetime(number, 4, day, as_date)
        sheet.write_row(9, 2, [1984, "", "soon"])
        autumn = book.add_worksheet("Autumn")
        autumn.write_row(0, 0, ["Topic", "Date"])
        autumn.write(1, 0, "Quince")
        autumn.write_datetime(1, 1, datetime.datetime(YEAR, 10, 1, 10, 40), as_date)
    outcome = load(None)
    assert dated(outcome) == WANTED
    assert json.loads(outcome.out)[0]["words"] == 1200
    assert "Row 10 is bad: 'soon'" in outcome.err
    assert "To import “Autumn”, name it with --sheet" in outcome.err
    assert dated(load(None, "--sheet", "autumn")) == [("Quince", f"{YEAR}-10-01T10:40:00")]
    assert "Its sheets are Empty, Read me" in load(None, "--sheet", "Winter").error
    assert "not a workbook" in load(Path("plan.csv").read_bytes()[:900]).error


def test_a_broken_formula_is_a_bad_row_and_withdraws_nothing(load, listed):
    load(rows("Rye,Y-05-01"))
    with xlsxwriter.Workbook("plan.csv") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Title", "Rye"])
        sheet.write_column(0, 1, ["Date", "", f"{YEAR}-05-02"])
        for cell, error in {"B2": "#REF!", "A3": "#N/A", "B4": "#VALUE!"}.items():
            sheet.write_formula(cell, "=Z1", None, error)
    for content in (None, rows("Rye,#REF!", "#N/A,Y-05-02", ",#VALUE!")):
        outcome = load(content)
        assert "Row 2 is bad: “Date” holds the spreadsheet error #REF!" in outcome.err
        assert "2 bad" in outcome.err
        assert listed("topic", "status") == [("Rye", "queued")]


@pytest.mark.parametrize("typed", ["1,200", "~1 200 words", "1.2k", "1.000 - 1.400", "1200+"])
def test_spellings_of_a_length(load, typed):
    assert load(rows(f'Rye,Y-05-01,"{typed}"', header="Title,Date,Words")).json[0]["words"] == 1200


def test_it_says_which_column_it_took_for_what(load):
    Path("sayonce.toml").write_text('[calendar]\nbrief = { audience = "Cooks", tone = "Dry" }')
    header = "Topic,Title,Due Date,Publish Date,Time,Keyword,Primary Keyword,Length,CTA,Notes,Tone"
    text = rows(
        'Baking,Rye,Y-05-01,Y-05-08,2:30 PM,"a, b",c,1000-1500,Subscribe,Short,', header=header
    )
    outcome = load(text, "--dry-run")
    (brief,) = outcome.json
    assert "“Title” for topic, “Publish Date” for publish_at" in outcome.err
    assert "Left out “Topic”, “Due Date”" in outcome.err
    assert (brief["publish_at"], brief["keywords"]) == (f"{YEAR}-05-08T14:30:00", ["c", "a", "b"])
    assert (brief["words"], brief["audience"], brief["tone"]) == (1250, "Cooks", "Dry")
    assert brief["notes"] == "Short\nCall to action: Subscribe"
    chosen = load(text, "--column", "topic=topic", "--column", "time=")
    assert dated(chosen) == [("Baking", f"{YEAR}-05-08T09:00:00")]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Tuesday, 14th May 2030", "2030-05-14T09:00:00"),
        ("May 14, 2030 12:15 AM", "2030-05-14T00:15:00"),
        ("May 14, 2030 10:40 AM (GMT+2)", "2030-05-14T10:40:00+02:00"),
        ("14/5/2030 3pm", "2030-05-14T15:00:00"),
        ("Tue 14/05/30", "2030-05-14T09:00:00"),
        ("14. Mai 2030 um 8:05 Uhr", "2030-05-14T08:05:00"),
        ("14 de mayo de 2030", "2030-05-14T09:00:00"),
        ("2030-05-14T06:00:00.000Z", "2030-05-14T06:00:00+00:00"),
        ("2030-05-14 06:00 Europe/Berlin", "2030-05-14T06:00:00+02:00"),
        ("2030年5月14日", "2030-05-14T09:00:00"),
        ("2030-05-14 UTC", "2030-05-14T09:00:00+00:00"),
        ("47617.75", "2030-05-14T18:00:00"),
    ],
)
def test_spellings_of_a_date(text, meant):
    assert read_date(text, "dmy", datetime.time(9)).isoformat() == meant


@pytest.mark.parametrize(
    "text",
    [
        "May 14",
        "May 2030",
        "14/5",
        "31/04/2030",
        "Week 20 2030",
        "tomorrow",
        "14/05/2030 25:00",
        "May 14, 2030 → May 16, 2030",
        "14-16 May 2030",
        "14/05/0230",
        "May 14-16",
        "2030-05-14 9:00-10:00",
        "2030-05-14 9:00 AM ET",
    ],
)
def test_what_is_not_one_whole_date_is_not_guessed_at(text):
    with pytest.raises(ValueError, match=r"is (not|a range|in the year)"):
        read_date(text, "dmy", datetime.time(9))


def test_times_are_those_of_the_calendars_zone(load):
    Path("sayonce.toml").write_text('[calendar]\ntimezone = "Asia/Tokyo"\ntime = "7:30"')
    outcome = load(rows("Rye,Y-05-08", "Spelt,Y-05-08T20:00Z"))
    assert dated(outcome) == [
        ("Rye", f"{YEAR}-05-08T07:30:00"),
        ("Spelt", f"{YEAR}-05-09T05:00:00"),
    ]


def test_an_order_that_cannot_be_told_is_asked_for(load, listed):
    text = rows(f"Rye,03/04/{YEAR}", f"Spelt,05/05/{YEAR}")
    error = load(text).error
    assert "does the day or the month come first" in error
    assert f"--date-order mdy for 4 March {YEAR}" in error
    assert listed() == []
    assert dated(load(text, "--date-order", "dmy"))[0] == ("Rye", f"{YEAR}-04-03T09:00:00")
    assert load(rows(f"Spelt,05/05/{YEAR}")).code == 0
    mixed = rows(f"Rye,13/04/{YEAR}", f"Spelt,04/13/{YEAR}")
    assert "mixes two orders of date: row 2" in load(mixed).error
    assert "Row 3 is bad" in load(mixed, "--date-order", "dmy").err


def test_bad_rows_are_reported_by_number_and_the_rest_is_imported(load, listed):
    text = rows(
        '"Two\nlines",Y-05-01,,',
        "",
        "Rye,Y-02-30,,",
        ",Y-05-02,900,",
        "Spelt,Y-05-03,lots,",
        "Salt, sugar and fat,Y-05-04,900,blog",
        "Oats,TBD,,",
        "Barley,Y-05-05,,nowhere",
        "two LINES!,Y-05-01,,",
        ",Y-05-06,,",
        header="Title,Date,Words,Publish to",
    )
    outcome = load(text)
    assert (outcome.code, listed("topic")) == (1, [("Two lines",)])
    for line in (
        f"Row 4 is bad: '{YEAR}-02-30'",
        "Row 5 is bad: it has no topic",
        "Row 6 is bad: words",
        "Row 7 is bad: it has more cells",
        "Row 8 has no date",
        "Row 9 is bad: There is no target",
        "Row 10 repeats row 2",
        "Row 11 has no topic, and is left out",
    ):
        assert line in outcome.err
    assert "--prune could withdraw" in load(text, "--prune").error


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("", (), "is empty"),
        ("Story,When\nRye,2030-05-01", (), '--column "topic=ITS NAME"'),
        ("Title,When\nRye,2030-05-01", (), "no column for the date among “Title”, “When”"),
        (
            rows("Rye,Y-05-01", '"Spelt,Y-05-02', "Oats,Y-05-03"),
            (),
            "Row 3 of plan.csv has a stray",
        ),
        (rows(), ("--column", "notes=Remarks"), "no column for 'Remarks'"),
        (rows(), ("--column", "topik=Title"), "did you mean 'topic'"),
        (rows(), ("--encoding", "klingon"), "unknown encoding"),
        (rows(*["Rye,Y-05-01"] * 20_001), (), "limit of 20,000 rows"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(load, content, flags, cause):
    assert cause in load(content, *flags).error


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("lead_day = 2", "did you mean 'lead_days'"),
        ("time = 9", "09:00"),
        ("timezone = 'Mars/Olympus'", "not a time zone"),
        ("brief = { words = 5 }", "brief.words"),
        ("backlog.cron = 'weekly'", "five fields"),
    ],
)
def test_a_bad_setting_is_named(load, setting, cause):
    Path("sayonce.toml").write_text(f"[calendar]\n{setting}")
    assert cause in load(table()).error


def test_a_source_that_the_service_would_refuse_is_refused_now(load):
    text = rows("Rye,Y-05-01,plan.csv", "Oats,Y-05-02,https://a.example https://b.example")
    outcome = load(text.replace("Date", "Date,Sources"), "--dry-run")
    assert "Row 2 is bad" in outcome.err
    assert json.loads(outcome.out)[0]["sources"] == ["https://a.example", "https://b.example"]


def test_another_encoding_can_be_named(load):
    outcome = load(rows("Ржаной хлеб,Y-05-01").encode("cp1251"), "--encoding", "cp1251")
    assert outcome.json[0]["topic"] == "Ржаной хлеб"


def test_past_rows_are_listed_and_queued_only_when_asked(load, listed):
    text = rows("Rye,2020-05-01", f"Spelt,{datetime.date.today()} 00:00")
    assert "Row 2 was due on 2020-05-01: Rye" in load(text).err
    assert listed("topic") == [("Spelt",)]
    load(text, "--include-past")
    assert "2 unchanged" in load(text).err
    assert listed("topic") == [("Rye",), ("Spelt",)]


def test_importing_again_updates_and_never_duplicates(database, load, listed):
    header = "Title,Date,Keyword,Done"
    first = ("Rye bread,Y-05-01,,", "Spelt,Y-05-02,spelt flour,", "Oats,Y-05-03,,", "C,Y-05-04,,")
    load(rows(*first, header=header))
    ids = listed("id")
    second = ("C++,Y-05-09,,", "Oats,Y-05-03,,TRUE", "An old grain,Y-05-02,spelt flour,no")
    outcome = load(rows(*second, "RYE  BREAD!,Y-04-20,,", header=header))
    assert "1 new, 2 updated, 1 finished" in outcome.err
    assert f"Not in this file: {ids[3][0]} C" in outcome.err
    assert listed("id")[:4] == ids
    assert listed("topic", "status") == [
        ("RYE BREAD!", "queued"),
        ("An old grain", "queued"),
        ("Oats", "withdrawn"),
        ("C", "queued"),
        ("C++", "queued"),
    ]
    load(rows(*first, header=header), "--prune")
    assert listed("id")[:4] == ids
    assert listed("status") == [("queued",)] * 4 + [("withdrawn",)]


@pytest.mark.parametrize(
    ("before", "stage", "after", "expected"),
    [
        ("Rye,Y-05-01,,a", "written", "Rye,Y-05-01,,", "Rye 05-01 written a"),
        ("Rye,Y-05-01,,a", "queued", "Rye,TBD,,a", "Rye 05-01 withdrawn a"),
        ("Rye,Y-05-01,,a", "queued", "Rye,Y-06-31,,a", "Rye 05-01 queued a"),
        ("Rye,Y-05-01,,a", "written", "Rye,Y-05-02,Scheduled,", "Rye 05-02 written a"),
        ("Rye,Y-05-01,,a", "queued", "Rye,Y-05-01,Do not publish,", "Rye 05-01 withdrawn a"),
        ("Rye,Y-05-01,,a", "written", "Rye: a guide,Y-05-01,,a", "Rye 05-01 written a"),
        ("Rye loaf,Y-05-01,,a", "queued", "Rye loafs,Y-07-01,,a", "Rye loafs 07-01 queued a"),
        ("Rye,Y-05-01,,a", "queued", "Rye,Y-05-01,,a|Rye,Y-05-01,,b", "Rye 05-01 queued a b"),
        ("News,Y-05-01,,a", "queued", "News,Y-04-01,Published,a", "News 05-01 queued a"),
        (
            "News,Y-05-01,,a",
            "delivered",
            "News,Y-06-01,,a",
            "News 05-01 published a|News 06-01 queued a",
        ),
        (
            "Best cafés in Paris,Y-05-01 08:00,,a",
            "queued",
            "Best cafés in Rome,Y-05-01,,a",
            "Best cafés in Paris 05-01 queued a|Best cafés in Rome 05-01 queued a",
        ),
    ],
)
def test_what_an_edit_does_to_a_stored_post(load, listed, before, stage, after, expected):
    Path("sayonce.toml").write_text("[targets.a]\n[targets.b]")
    header = "Title,Date,Status,Publish to"
    load(rows(before, header=header))
    Entries(open_jobs().database).change(*listed("id")[0], stage=stage)
    load(rows(*after.split("|"), header=header))
    posts = listed("topic", "publish_at", "status", "publish_to")
    assert "|".join(" ".join([t, at[5:10], s, *to]) for t, at, s, to in posts) == expected


def test_a_publishing_date_beats_a_due_date_and_a_title_beats_a_name(load):
    text = rows("Anna,Rye,Y-05-01,Y-05-20", header="Name,Story Title,Due Date,Est. Pub Date")
    assert dated(load(text)) == [("Rye", f"{YEAR}-05-20T09:00:00")]


def test_a_recurring_title_is_a_post_on_each_of_its_dates(load, listed):
    load(rows("Roundup,Y-05-01", "Roundup,Y-05-08"))
    load(rows("Roundup,Y-05-01", "Roundup,Y-05-09"))
    load(rows("Roundup,Y-07-01", "Roundup,Y-07-08"))
    days = [moment[5:10] for (moment,) in listed("publish_at")]
    assert days == ["05-01", "05-09", "07-01", "07-08"]


def test_an_export_runs_no_formula_and_can_be_edited_and_imported(sayonce, load, listed):
    topics = ["=SUM(A1:A9) explained", "+44 numbers", "-5 degrees", "@home; =1+1", "'=quoted"]
    lines = (f'"{guarded(topic)}",Y-05-0{day},"- a\n- b"' for day, topic in enumerate(topics, 1))
    load(rows(*lines, header="Title,Date,Notes"))
    assert listed("topic") == [(topic,) for topic in topics]
    assert "would be lost" in sayonce("calendar", "export", "plan.csv").error
    Path("plan.csv").unlink()
    assert sayonce("calendar", "export", "plan.csv").code == 0
    text = Path("plan.csv").read_text("utf-8-sig")
    assert text.startswith("id,topic,publish_at,status,address,cost,")
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert "5 unchanged" in load(None).err
    edited = text.replace("'+44 numbers", "Anything else").replace("05-02", "08-02")
    assert "1 updated, 4 unchanged" in load(edited).err
    (last,) = listed("id")[-1]
    assert "Anything else" in sayonce("calendar", "remove", last).err
    assert sayonce("calendar", "list").out.count("queued") == 4
    assert "No post has the id" in sayonce("calendar", "remove", last).error


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("'=+-@; \t\n\"a"))
def test_a_guard_can_be_taken_off_again(cell):
    assert unguarded(guarded(cell)) == cell
    assert not guarded(cell).lstrip(' "').startswith(tuple("=+-@"))
