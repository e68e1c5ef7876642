"""What is remembered of one post at one destination."""

from pydantic import Field

from sayonce.domain.value import Value

Fields = dict[str, str]
"""The parts of a post by name, as text that a person can read in a diff."""


class Publication(Value):
    key: str
    """The post's identity, which its copy at the destination carries too."""
    place: str
    """The kind of destination and its address. A target's name may change."""
    copy_id: str = ""
    """What the destination calls the post."""
    released: bool = False
    """Whether it has been live or scheduled, so that a draft now is a person's doing."""
    asked: str = ""
    """The time that it was last given. Asking for that again leaves a person's own choice be."""
    seen: Fields = Field(default_factory=dict)
    """As last read back. Any difference from this and from `sent` is a person's edit."""
    sent: Fields = Field(default_factory=dict)
    """Noted before it is sent, since the reply may never come."""
    begun: float | None = None
    """Unix time of the first attempt since the last one that was seen through."""
    tried: float | None = None
    """Unix time of the latest, for as long as the destination may still be carrying it out."""
