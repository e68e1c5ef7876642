"""Fetches addresses that a stranger may have chosen."""

from sayonce.research.web.client import MAX_BYTES, Page, Web
from sayonce.research.web.guard import FetchError, Key

__all__ = ["MAX_BYTES", "FetchError", "Key", "Page", "Web"]
