"""Keeps a spreadsheet from running an exported cell as a formula."""

import re

# A spreadsheet that expects semicolons or tabs begins a new cell after one, and after a newline.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""(?='*[\x00-\x08\x0b\x0c\x0e-\x20\x7f-\xa0"]*[=+\-@＝＋－＠])"""
_UNSAFE = re.compile(_CELL_START + _FORMULA)
_GUARD = re.compile(f"{_CELL_START}'{_FORMULA}")


def guarded(cell: str) -> str:
    """With the apostrophe that marks text."""
    return _UNSAFE.sub("'", cell)


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell)
