"""calendar import, list, export and remove."""

import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sayonce.cli.options import AsJson
from sayonce.cli.output import printable, say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.calendar.importing import Outcome
    from sayonce.calendar.reading.rows import Sheet
    from sayonce.calendar.settings import CalendarSettings
    from sayonce.settings import Settings
    from sayonce.store.jobs import Jobs

app = typer.Typer(help="Have posts written and published on their dates.", no_args_is_help=True)
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="As `list` shows them.")]

_COMPARED = 100  # the rest are compared with the archive when they are written


@app.command("import")
def import_calendar(
    file: Annotated[Path, typer.Argument(help="A CSV file or a workbook.")],
    to: Annotated[
        list[str] | None, typer.Option(help="The target for rows that name none; repeatable.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    include_past: Annotated[
        bool, typer.Option("--include-past", help="Queue rows whose date has passed, too.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Withdraw imported posts that this file lacks.")
    ] = False,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 04/05/2030.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(help='As in "topic=Story"; repeatable.')
    ] = None,
    sheet: Annotated[str, typer.Option(help="In place of a workbook's first calendar.")] = "",
    encoding: Annotated[str, typer.Option(help="For one such as cp1251 or shift_jis.")] = "",
    as_json: AsJson = False,
) -> None:
    """Queue a spreadsheet's rows, or bring them up to date. Exits 1 if a row is bad."""
    from contextlib import nullcontext

    from sayonce.calendar.importing import merge
    from sayonce.calendar.listing import as_shown
    from sayonce.calendar.reading.columns import read_choices
    from sayonce.calendar.reading.rows import read_rows
    from sayonce.calendar.reading.tables import read_table
    from sayonce.domain.moment import now
    from sayonce.publishing.targets import choose_targets
    from sayonce.store.entries import Entries

    table = read_table(file, read_choices(column or ()), encoding, sheet)
    jobs, settings, calendar = open_calendar()
    if to:
        calendar = calendar.but(brief=calendar.brief | {"publish_to": choose_targets(to, settings)})
    say(f"{table.remark} {table.columns.describe()}".strip())
    rows = read_rows(table, str(file), date_order, calendar, settings)
    if prune and rows.bad:
        number, cause = min(rows.bad.items())
        raise SayonceError(f"Row {number} is bad ({cause}), so --prune could withdraw its post.")
    entries, today = Entries(jobs.database), calendar.local(now()).date()
    with nullcontext({e.id: e for e in entries.at()}) if dry_run else entries.changing() as stored:
        outcome = merge(rows, stored, today, include_past, prune)
    _flag_duplicates(jobs, settings, outcome)
    _report(rows, outcome, dry_run, prune)
    if hurried := sum(entry.due < now() + calendar.lead for entry in outcome.queued.values()):
        say(f"Due within the lead time, and so with less of it for review: {hurried:,}.")
    briefs = [as_shown(entry.brief, calendar) for entry in outcome.queued.values()]
    if as_json:
        print(json.dumps(briefs, indent=2))
    elif dry_run:
        for brief in briefs:
            print(printable(f"{_minute(brief['publish_at'])}  {brief['topic']}"))
    if rows.bad:
        raise typer.Exit(1)


@app.command("list")
def list_calendar(as_json: AsJson = False) -> None:
    """List the posts by date, each with its status, cost and address."""
    from sayonce.calendar.listing import list_posts
    from sayonce.store.entries import Entries

    jobs, _, calendar = open_calendar()
    posts = list_posts(Entries(jobs.database), calendar)
    if as_json:
        print(json.dumps(posts, indent=2))
        return
    if not posts:
        say("The calendar is empty. Try: sayonce calendar import FILE")
    for post in posts:
        cost = "-" if post["cost"] is None else f"${post['cost']:.4f}"
        head = f"{post['id']}  {_minute(post['publish_at'])}  {post['status']:<9}  {cost:>7}"
        details = [
            post["article"] and f"article {post['article']}",
            post["address"],
            post["remark"],
        ]
        lines = [f"{head}  {post['topic']}", "  ".join(filter(None, details))]
        print(printable("\n    ".join(filter(None, lines))))


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="Without one, standard output.")] = None,
) -> None:
    """Write the calendar as CSV, which can be edited and imported again."""
    from sayonce.calendar.listing import as_csv, list_posts
    from sayonce.store.entries import Entries
    from sayonce.text.files import write_whole

    if file and file.suffix.lower() != ".csv":
        raise SayonceError(f"The export is CSV, so name it {file.stem}.csv.")
    if file and file.exists() and b"id,topic,publish_at," not in file.read_bytes()[:30]:
        raise SayonceError(f"{file} is no earlier export, and would be lost. Name another file.")
    jobs, _, calendar = open_calendar()
    text = as_csv(list_posts(Entries(jobs.database), calendar))
    if file:
        write_whole(file, text.encode("utf-8-sig"))  # the mark tells Excel that it is UTF-8
    else:
        print(printable(text), end="")


@app.command()
def remove(ids: Ids) -> None:
    """Forget posts. Their articles stay, and importing their rows again queues them anew."""
    from sayonce.store.entries import Entries

    entries = Entries(open_calendar()[0].database)
    for entry in [entries.get(entry_id) for entry_id in dict.fromkeys(ids)]:
        entries.remove(entry.id)
        say(f"Removed “{entry.brief.topic}”.")


def open_calendar(**flags: str | None) -> tuple["Jobs", "Settings", "CalendarSettings"]:
    from sayonce.calendar.settings import calendar_settings
    from sayonce.settings import load_settings
    from sayonce.store.jobs import Jobs

    settings = load_settings(**flags)
    return Jobs.open(settings), settings, calendar_settings(settings)


def _flag_duplicates(jobs: "Jobs", settings: "Settings", outcome: "Outcome") -> None:
    from functools import cache

    from sayonce.archive import Archive
    from sayonce.text.meaning import Embedder

    archive = cache(lambda language: Archive(jobs, Embedder(language, settings.cache), language))
    soonest = sorted(outcome.queued.items(), key=lambda row: row[1].due)
    for number, entry in islice(soonest, _COMPARED):
        if earlier := next(archive(entry.brief.language).like(entry.brief.topic), None):
            outcome.remarks.setdefault(number, f"nearly duplicates {earlier.name}")


def _report(rows: "Sheet", outcome: "Outcome", dry_run: bool, prune: bool) -> None:
    lines = [
        *outcome.remarks.items(),
        *rows.unready.items(),
        *(
            (p.number, f"was due on {p.brief.publish_at[:10]}: {p.brief.topic}")
            for p in outcome.past
        ),
        *((number, f"is bad: {cause}") for number, cause in rows.bad.items()),
    ]
    report = [f"Row {number} {remark}" for number, remark in sorted(lines)]
    if statuses := dict.fromkeys(f"“{post.finished}”" for post in rows.posts if post.finished):
        report.append(f"Took {', '.join(islice(statuses, 20))} to mean finished.")
    if to_do := sorted(f"“{status}”" for status in rows.open_statuses if status):
        report.append(f"Took {', '.join(to_do[:20])} to mean still to do.")
    if outcome.past:
        report.append("Rows whose date has passed are queued only with --include-past.")
    report += [f"Not in this file: {entry.id} {entry.brief.topic}" for entry in outcome.absent]
    if outcome.absent:
        report.append("Those are withdrawn." if prune else "Those stay; --prune withdraws them.")
    if any(not entry.brief.publish_to for entry in outcome.queued.values()):
        report.append("A post without a target is only written. Name one with --to.")
    counts = {
        "new": outcome.new,
        "updated": outcome.updated,
        "unchanged": outcome.unchanged,
        "finished": outcome.finished,
        "past": len(outcome.past),
        "left out": len(rows.unready),
        "bad": len(rows.bad),
    }
    total = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "No rows"
    then = "This was a dry run." if dry_run else "`sayonce serve` writes and publishes what is due."
    say("\n".join([*report, f"{total}. {then}"]))


def _minute(moment: str) -> str:
    return moment[:16].replace("T", " ")
