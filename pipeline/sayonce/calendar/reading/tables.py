"""Finds the table in a CSV file or a workbook."""

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sayonce.calendar.formulas import unguarded
from sayonce.calendar.reading.columns import Columns, read_header
from sayonce.errors import SayonceError
from sayonce.text.files import decode_text

MAX_ROWS = 20_000
MAX_BYTES = 64 * 1024 * 1024
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|NAME\?|(?:NULL|NUM|REF|VALUE|SPILL|CALC|ERROR)!)")
_MAX_UNPACKED = 4 * MAX_BYTES
_MAX_COLUMNS = 500
_HEADER_WITHIN = 50
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: list[str]


@dataclass(frozen=True)
class Table:
    columns: Columns
    rows: list[Row]
    remark: str = ""


def read_table(file: Path, chosen: Mapping[str, str], encoding: str = "", sheet: str = "") -> Table:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise SayonceError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    if len(data) > MAX_BYTES:
        raise SayonceError(f"{file} is over the limit of {MAX_BYTES // 2**20} MB. Split it.")
    if data.startswith(_WORKBOOK):
        return _read_workbook(file, data, chosen, sheet)
    text = _decoded(file, data, encoding)
    # csv.Sniffer is misled by a title row, so the separator is the one that yields a header.
    separator = max(",;\t|", key=lambda s: _header(_records(file, text, s, False), chosen)[0].fit)
    return _table(file, _records(file, text, separator, strict=True), chosen)


def _decoded(file: Path, data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding) if encoding else decode_text(data)
    except (LookupError, UnicodeError) as error:
        raise SayonceError(f"Cannot read {file} as {encoding}: {error}.") from error
    if text is None:
        raise SayonceError(
            f"{file} is not text in UTF-8, UTF-16 or Windows-1252. Name its --encoding."
        )
    return text


def _records(file: Path, text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    """Unless it is strict, a quote that is never closed swallows the rest of the file."""
    csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for record in reader:
            yield record
            number += 1
    except csv.Error as error:
        raise SayonceError(
            f"Row {number} of {file} has a stray quotation mark ({error}). "
            "Put the whole cell in quotes, and double those inside it."
        ) from error


def _read_workbook(file: Path, data: bytes, chosen: Mapping[str, str], wanted: str) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(member.file_size for member in package.infolist()) > _MAX_UNPACKED:
            raise SayonceError(f"{file} unpacks to over {_MAX_UNPACKED // 2**20} MB. Split it.")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
        if not names:
            sheets = ", ".join(book.sheet_names)
            raise SayonceError(f"{file} has no sheet {wanted!r}. Its sheets are {sheets}.")

        def records(name: str) -> Iterator[Iterable[object]]:
            found = book.get_sheet_by_name(name, load_merged_cells=False)
            for row in found.iter_rows(preserve_errors=True) if found.height else ():
                yield [cell.value if isinstance(cell, CellError) else cell for cell in row]

        calendars = [name for name in names if _header(records(name), chosen)[0].fit[0]]
        first, *others = calendars or names[:1]
        table = _table(file, records(first), chosen)
    except CalamineError as error:
        raise SayonceError(
            f"{file} is not a workbook that can be read ({error}). Export it as XLSX or CSV."
        ) from error
    rest = f" To import “{'” or “'.join(others)}”, name it with --sheet." * bool(others)
    return Table(table.columns, table.rows, f"Read the sheet “{first}”.{rest}")


def _header(records: Iterable[Iterable[object]], chosen: Mapping[str, str]) -> tuple[Columns, int]:
    """The row near the top that names the most columns, and its number."""
    rows = islice(records, _HEADER_WITHIN)
    names = ([" ".join(_text(cell).split()) for cell in islice(r, _MAX_COLUMNS)] for r in rows)
    headers = [(read_header(row, chosen), n) for n, row in enumerate(names, 1) if any(row)]
    return max(
        headers,
        key=lambda header: (header[0].fit, sum(map(bool, header[0].names)) > 1),
        default=(Columns((), {}), 0),
    )


def _table(file: Path, records: Iterator[Iterable[object]], chosen: Mapping[str, str]) -> Table:
    top = list(islice(records, _HEADER_WITHIN))
    columns, header = _header(top, chosen)
    _require_columns(file, columns, chosen)
    rows: list[Row] = []
    below = (record for part in (top[header:], records) for record in part)
    for number, record in enumerate(below, header + 1):
        cells = [_text(cell) if cell != "" else "" for cell in islice(record, _MAX_COLUMNS)]
        if any(map(_is_content, cells)) and cells != columns.names:
            rows.append(Row(number, cells))
            if len(rows) > MAX_ROWS:
                raise SayonceError(f"{file} is over the limit of {MAX_ROWS:,} rows. Split it.")
    return Table(columns, rows)


def _is_content(cell: str) -> bool:
    """A template's formulas give errors in the rows that nobody has filled in."""
    return any(map(str.isalnum, cell)) and not SPREADSHEET_ERROR.fullmatch(cell)


def _require_columns(file: Path, columns: Columns, chosen: Mapping[str, str]) -> None:
    if not columns.names:
        raise SayonceError(f"{file} is empty. Export it again.")
    needed = {"topic": "the topic", "publish_at": "the date"}
    for field, what in (needed | {f: repr(name) for f, name in chosen.items() if name}).items():
        if field not in columns.places:
            found = ", ".join(f"“{name[:40]}”" for name in filter(None, columns.names[:20]))
            raise SayonceError(
                f"{file} has no column for {what} among {found}. "
                f'Name one with --column "{field}=ITS NAME".'
            )


def _text(cell: object) -> str:
    match cell:
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime.datetime():  # a workbook's times are fractions of a day, and inexact
            rounded = (cell + datetime.timedelta(seconds=0.5)).replace(microsecond=0)
            return str(rounded).removesuffix(" 00:00:00")
    text = _UNSEEN.sub("", unicodedata.normalize("NFC", str(cell)))
    return re.sub(r"[^\S\n]", " ", unguarded(text)).strip()
