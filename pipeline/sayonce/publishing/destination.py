"""What a kind of destination has to do. `publisher.py` decides when."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from pydantic import Field

from sayonce.domain.moment import ZoneName, now
from sayonce.domain.publication import Fields
from sayonce.domain.value import Value
from sayonce.errors import SayonceError
from sayonce.publishing.post import Image, Post
from sayonce.templating import Templates

Status = Literal["draft", "scheduled", "live", "trashed"]


class InterruptionError(SayonceError):
    """The destination is busy, or its reply was lost. What was asked may have been done."""


class Target(Value):
    """A [targets.NAME] table. Each kind adds its own settings."""

    kind: str
    live: bool = False
    """Whether a flow may go live here."""
    timezone: ZoneName = ""
    tags: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    """For a post that names none."""
    links: int | None = Field(None, ge=0, le=20)
    sitemap: str = ""


@dataclass(frozen=True)
class Copy:
    """A post as the destination holds it now."""

    id: str
    key: str
    """Empty if sayonce did not put it there."""
    slug: str
    address: str
    status: Status
    date: datetime.datetime | None
    fields: Fields
    """All that an update would overwrite. The status and the date are no part of it."""
    raw: Any = field(default=None, repr=False)
    """For the destination's own use."""

    @property
    def is_released(self) -> bool:
        return self.status in ("live", "scheduled")

    @property
    def is_due(self) -> bool:
        return self.date is not None and self.date <= now()


class Packed(NamedTuple):
    fields: Fields
    """What `Copy.fields` must hold once it is saved."""
    save: Callable[[], str]
    """Creates a draft, or updates the copy and leaves its status be. Gives the copy's id."""


class Page(NamedTuple):
    """One that readers can open."""

    address: str
    title: str
    slug: str


T = TypeVar("T", bound=Target)


class Destination(ABC, Generic[T]):
    """Any call may be cut short by a kill, and is then made again."""

    table: ClassVar[type[Target]] = Target
    notice: ClassVar[datetime.timedelta] = datetime.timedelta()
    """How far ahead a post has to be scheduled."""
    lag: ClassVar[float] = 120
    """For how many seconds it may go on with a request whose sender is gone."""
    reminder: ClassVar[str] = ""
    """For whoever schedules a post, if it will not go live by itself."""

    def __init__(self, target: T, templates: Templates) -> None:
        self.target = target
        self.templates = templates

    @property
    @abstractmethod
    def address(self) -> str:
        """Tells it from every other destination of its kind."""

    @abstractmethod
    def check(self) -> str:
        """For `doctor`: raises if publishing cannot work. Changes nothing."""

    @abstractmethod
    def find(self, key: str, copy_id: str) -> Copy | None:
        """By the id, or by the key if the id is empty."""

    @abstractmethod
    def holder_of(self, slug: str) -> Copy | None:
        """Whatever has the slug."""

    @abstractmethod
    def find_image(
        self, post: Post, image: Image, copy: Copy | None, since: datetime.datetime
    ) -> Any | None:
        """What `upload` gave for it. An upload whose reply was lost was made after `since`."""

    @abstractmethod
    def upload(self, post: Post, image: Image, copy: Copy | None) -> Any:
        """Gives whatever `pack` needs to show the image."""

    @abstractmethod
    def pack(self, post: Post, uploads: dict[str, Any], copy: Copy | None) -> Packed:
        """Changes nothing. In a dry run, `uploads` lacks the images that are not there yet."""

    @abstractmethod
    def set_status(self, copy: Copy, status: Status, date: datetime.datetime | None) -> None:
        """Called only once the copy has been read back whole. A date of None stays as it is."""

    def images_of(self, post: Post) -> Iterable[Image]:
        """Those that it has a use for."""
        return post.images.values()

    def require_hidden(self, status: Status) -> None:
        """Raises if the site would show readers a post that is a draft, or is scheduled."""
        return

    def timezone(self) -> datetime.tzinfo | None:
        """The site's own."""
        return None

    def pages(self) -> Iterable[Page]:
        """Its live posts, for internal links."""
        return ()

    def finish(self, copy: Copy) -> None:
        """Ends every publishing, also one that changed nothing, since the last may have died."""
        return

    def close(self) -> None:
        return
