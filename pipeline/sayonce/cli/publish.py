"""publish."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from sayonce.cli.options import AsJson
from sayonce.cli.output import print_diff_lines, printable, say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.publishing.receipt import Receipt


def publish(
    article: Annotated[
        str, typer.Argument(metavar="ID_OR_FILE", help="An article, or any Markdown post.")
    ],
    to: Annotated[
        list[str] | None, typer.Option(help="A target in sayonce.toml; repeatable.")
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Go live, and not to a draft.")] = False,
    at: Annotated[
        str | None, typer.Option(help='Go live then, as in "2030-05-17 09:00 Europe/Berlin".')
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite what a person changed at the target.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Publish a draft to WordPress, Ghost, Hugo, Jekyll or a site of its own, or update it."""
    from sayonce.delivery import deliver, open_parcel
    from sayonce.publishing.release import Wish
    from sayonce.publishing.targets import choose_targets
    from sayonce.settings import load_settings
    from sayonce.store.jobs import Jobs

    if at is not None and not at.strip():
        raise SayonceError("--at is empty. Say when the post should go live.")
    wish = Wish(
        live=live or bool(at), at=at or "", refuse_past=not live, force=force, dry_run=dry_run
    )
    settings = load_settings()
    jobs = Jobs.open(settings)
    parcel = open_parcel(jobs, article, settings, wish)
    targets = choose_targets(to or (parcel.job.brief.publish_to if parcel.job else ()), settings)
    say(f"{'A dry run of' if dry_run else 'Publishing'} {parcel.name}")
    receipts = []
    for target in targets:
        receipts.append(receipt := deliver(jobs, parcel.post, target, settings, wish))
        if not as_json:
            _show(receipt, dry_run)
    if (doubt := parcel.doubt()) and any(r.status in ("live", "scheduled") for r in receipts):
        say(f"It goes before readers on your word, though {doubt}.", style="yellow")
    if as_json:
        revision = parcel.revision and parcel.revision.number
        each = [receipt.model_dump(mode="json") for receipt in receipts]
        print(json.dumps({"id": parcel.post.key, "revision": revision, "targets": each}, indent=2))
    if failures := [receipt.summary() for receipt in receipts if receipt.error]:
        raise SayonceError(" ".join(failures))


def _show(receipt: "Receipt", dry_run: bool) -> None:
    if not receipt.error:
        print(printable(receipt.summary(dry_run)))
    for line in receipt.remarks:
        say(line)
    print_diff_lines(receipt.difference.splitlines())
