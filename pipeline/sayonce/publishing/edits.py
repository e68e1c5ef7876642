"""Notices what a person has done to a post at its destination, so that it is not undone."""

from sayonce.domain.publication import Fields, Publication
from sayonce.errors import SayonceError
from sayonce.publishing.destination import Copy, Status
from sayonce.publishing.receipt import DifferenceError, difference, differing


def refuse_to_undo(record: Publication, copy: Copy | None, status: Status, fields: Fields) -> None:
    """`status` and `fields` are those that the post is about to get."""
    if (record.copy_id and not copy) or (copy and copy.status == "trashed"):
        raise SayonceError("The post was deleted there. To bring it back, pass --force.")
    if copy is None:
        return
    if record.released and not copy.is_released and status != "draft":
        raise SayonceError("The post was unpublished there. To undo that, pass --force.")
    if not (record.seen or record.sent) and (unknown := differing(fields, copy.fields)):
        raise DifferenceError(
            f"{copy.address} was published from another database, and differs. "
            "If nobody has edited it there, pass --force.",
            difference(fields, copy.fields, unknown, ("to be sent", "there now")),
        )
    # Each field alone, since a save may be several requests.
    edited = [
        name
        for name, ours in fields.items()
        if (name in record.seen or name in record.sent)
        and copy.fields.get(name, "") not in (record.seen.get(name), record.sent.get(name), ours)
    ]
    if edited:
        labels = ("as published", "there now")
        raise DifferenceError(
            f"The post was edited at {copy.address}. "
            "Make the same change in the article, or pass --force to overwrite it.",
            difference(record.sent | record.seen, copy.fields, edited, labels),
        )
