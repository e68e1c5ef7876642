"""An article's folder on this machine: a working copy of what the database holds."""

from sayonce.folders.finding import claim_folder, removed_on_failure, slug_of
from sayonce.folders.folder import Folder, open_folder, store_all_edits, store_edits

__all__ = [
    "Folder",
    "claim_folder",
    "open_folder",
    "removed_on_failure",
    "slug_of",
    "store_all_edits",
    "store_edits",
]
