"""Publishes an article or a Markdown file to its targets. One that fails holds up no other."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sayonce.domain.job import Job
from sayonce.domain.moment import read_moment
from sayonce.domain.revision import POST, Revision
from sayonce.errors import SayonceError
from sayonce.folders import Folder, store_edits
from sayonce.folders.marker import Marker
from sayonce.folders.reading import read_bytes
from sayonce.publishing.destination import Destination
from sayonce.publishing.post import Post, distinct
from sayonce.publishing.publisher import publish
from sayonce.publishing.reading import PostFile
from sayonce.publishing.receipt import DifferenceError, Receipt
from sayonce.publishing.release import Wish
from sayonce.publishing.sitemap import Sitemap
from sayonce.publishing.targets import open_target
from sayonce.rendering.bundle import Bundle
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.store.post_files import identify
from sayonce.store.publications import Publications
from sayonce.templating import Templates
from sayonce.text.files import MAX_POST_BYTES, read_text

_LINKS_FROM_A_SITEMAP = 3


@dataclass(frozen=True)
class Parcel:
    """A post, and the stored article that it is, if it is one."""

    post: Post
    job: Job | None = None
    revision: Revision | None = None

    @property
    def name(self) -> str:
        if self.job and self.revision:
            return f"revision {self.revision.number} of {self.job.id}"
        return f"“{self.post.title}”"

    def doubt(self, needs_approval: bool = False) -> str:
        """Why only a person should let it go live."""
        if not (self.job and self.revision) or self.revision.verdict == "approved":
            return ""
        if self.revision.verdict == "rejected":
            return "this text was rejected"
        if self.revision.verdict or needs_approval:
            return "this text is not approved"
        return "the article needs review" * (self.job.status == "needs-review")


def open_parcel(jobs: Jobs, name: str, settings: Settings, wish: Wish) -> Parcel:
    """`name` is an article's id, a Markdown file, or a folder with an index.md."""
    if jobs.find(name):
        return open_article(jobs, name, settings)
    file = Path(name).expanduser()
    file = file / POST if file.is_dir() else file
    if not file.is_file():
        raise SayonceError(f"{name} is neither a file nor an id that `sayonce list` shows.")
    if file.suffix.lower() not in (".md", ".markdown", ".mdown", ".txt"):
        raise SayonceError(f"{file} is not Markdown. Name a .md file, or an article's id.")
    marker = Marker.read(file.parent) if file.name == POST else None
    if marker and jobs.find(marker.id):
        return open_article(jobs, marker.id, settings, file.parent.resolve())
    return _open_file(jobs, file, marker.id if marker else "", wish)


def open_article(jobs: Jobs, job_id: str, settings: Settings, folder: Path | None = None) -> Parcel:
    """Its latest revision, once the edits in this machine's folder are stored."""
    job = jobs.get(job_id)
    if folder:
        Folder(jobs, job.id, Bundle(folder, Templates(settings.templates))).sync()
    else:
        store_edits(jobs, job, settings)
    if not job.written or (revision := jobs.revisions(job.id).latest(POST)) is None:
        raise SayonceError(f"{job.id} is not written yet. Run `sayonce resume {job.id}` first.")
    return parcel_of(jobs, job.id, revision.number)


def parcel_of(jobs: Jobs, job_id: str, number: int) -> Parcel:
    """Exactly that revision, whatever has been edited since."""
    job = jobs.get(job_id)
    if (revision := jobs.revisions(job_id).get(POST, number)) is None:
        raise SayonceError(f"{job_id} has no revision {number}. `sayonce show` names the latest.")
    source = PostFile(revision.text, Path(job.slug, POST))
    post = source.post(source.key or job.id, revision.images.get)
    # The slug and the date that it was written with were nobody's choice.
    if source.line("date") == job.date.isoformat():
        post = replace(post, date=read_moment(at) if (at := job.brief.publish_at) else None)
    return Parcel(replace(post, may_renumber=post.slug == job.slug), job, revision)


def _open_file(jobs: Jobs, file: Path, key: str, wish: Wish) -> Parcel:
    source = PostFile(read_text(file, MAX_POST_BYTES), file)
    traits = str(file.resolve()), source.slug, source.body
    key = (
        source.key
        or key
        or identify(jobs.database, *traits, force=wish.force, remember=not wish.dry_run)
    )
    return Parcel(source.post(key, partial(_read_image, file.parent)))


def _read_image(folder: Path, path: str) -> bytes | None:
    file = folder / path
    if "\0" in path or not file.is_file():
        return None
    if not file.resolve().is_relative_to(folder.resolve()):
        raise SayonceError(f"{file} is a link to a file outside {folder}. Copy the image in.")
    return read_bytes(file)


def deliver(jobs: Jobs, post: Post, target: str, settings: Settings, wish: Wish) -> Receipt:
    """A failure is a receipt too."""
    try:
        with open_target(target, settings) as destination:
            table = destination.target
            tags = distinct(*post.tags, *table.tags)
            post = replace(post, tags=tags, categories=post.categories or table.categories)
            post, links = _linked(post, destination, settings)
            publications = Publications(jobs.database, f"{table.kind} {destination.address}")
            receipt = publish(post, destination, publications, wish)
    except SayonceError as error:
        difference = error.difference if isinstance(error, DifferenceError) else ""
        return Receipt(target=target, action="failed", error=str(error), difference=difference)
    return receipt.but(target=target, links=tuple(links))


def check_target(name: str, settings: Settings) -> str:
    with open_target(name, settings) as destination:
        found = destination.check()
        if sitemap := destination.target.sitemap:
            found += f"; its sitemap lists {sum(1 for _ in Sitemap(sitemap).pages()):,} pages"
    return found


def _linked(
    post: Post, destination: Destination[Any], settings: Settings
) -> tuple[Post, list[str]]:
    table = destination.target
    most = _LINKS_FROM_A_SITEMAP * bool(table.sitemap) if table.links is None else table.links
    if not most:
        return post, []
    from sayonce.publishing.links import with_links
    from sayonce.text.meaning import Embedder

    embedder = Embedder(post.language, settings.cache)
    sitemap = Sitemap(table.sitemap) if table.sitemap else None
    own = destination.find(post.key, "")  # it may be there under an earlier name
    pages = (page for page in (sitemap or destination).pages() if not own or page.slug != own.slug)
    return with_links(post, pages, most, embedder, sitemap.confirms if sitemap else lambda _: True)
