"""calendar import, list, export and remove."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sayonce.cli.options import AsJson
from sayonce.cli.output import printable, say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.calendar.settings import CalendarSettings
    from sayonce.settings import Settings
    from sayonce.store.jobs import Jobs

app = typer.Typer(help="Have posts written and published on their dates.", no_args_is_help=True)
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="As `list` shows them.")]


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
    from sayonce.calendar.reporting import describe, flag_duplicates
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
    flag_duplicates(jobs, settings, outcome)
    say(describe(rows, outcome, dry_run, prune))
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


def _minute(moment: str) -> str:
    return moment[:16].replace("T", " ")
