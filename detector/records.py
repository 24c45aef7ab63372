"""Reading JSON Lines and CSV, with errors that name the line."""

import csv
import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from detector.errors import DetectorError, describe, excerpt

MAX_LINE_BYTES = 64 * 2**20
HEADER_LINES = 10  # A spreadsheet may have a title above its header.


@dataclass(frozen=True)
class Row:
    """One record of a file, which knows where it came from."""

    path: Path
    line: int
    fields: dict[str, Any]

    def error(self, cause: str) -> DetectorError:
        return DetectorError(f"{self.path}, line {self.line}: {cause}")

    def require(self, key: str) -> Any:
        if key not in self.fields:
            raise self.error(f'"{key}" is missing; the keys are {excerpt(list(self.fields))}')
        return self.fields[key]

    def string(self, key: str) -> str:
        value = self.require(key)
        if not isinstance(value, str):
            raise self.error(f'"{key}" must be a string, not {excerpt(value)}')
        return value


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines of a UTF-8 file, gzipped or not. Only LF, CRLF and CR end a line."""
    try:
        opener = gzip.open if path.suffix == ".gz" else open
        # Bad bytes are let in and found line by line, so that the message can name the line.
        with opener(path, "rt", encoding="utf-8", errors="surrogateescape", newline="") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), ""), 1):
                if len(line.encode()) > MAX_LINE_BYTES:
                    raise DetectorError(f"{path}, line {number}: longer than the limit of 64 MiB")
                yield number, line.removeprefix("\ufeff")
    except UnicodeError:
        raise DetectorError(f"{path}, line {number}: not UTF-8; save the file as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise DetectorError(f"cannot read {path}: {describe(error)}") from None


def read_jsonl(path: Path) -> Iterator[Row]:
    """The objects of a JSON Lines file, which must hold at least one."""
    empty = True
    for number, line in read_lines(path):
        if not line.strip():
            continue
        if line.lstrip().startswith("["):
            raise DetectorError(f"{path}, line {number}: expected one JSON object a line, not an array")
        try:
            row = Row(path, number, json.loads(line.strip()))
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            raise DetectorError(f"{path}, line {number}: not one JSON object on one line ({cause})") from None
        if not isinstance(row.fields, dict):
            raise row.error(f"expected one JSON object a line, not {excerpt(row.fields)}")
        empty = False
        yield row
    if empty:
        raise DetectorError(f"{path}: the file is empty")


def read_csv(path: Path, one_of: Sequence[str]) -> Iterator[Row]:
    """The rows of a table, under lower-case names. Its header is the first line with `one_of` those columns."""
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = read_lines(path)
    headers = (
        (number, delimiter, [name.strip().lower() for name in next(csv.reader([line], delimiter=delimiter), [])])
        for number, line in islice(lines, HEADER_LINES)
        for delimiter in ",;\t|"
    )
    offset, delimiter, names = next((header for header in headers if set(header[2]) & set(one_of)), (0, "", []))
    if not names:
        raise DetectorError(f"{path}: no header with a column named {' or '.join(one_of)}")
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise DetectorError(f"{path}, line {offset}: two columns are named {excerpt(repeated[0])}")
    table = csv.reader((line for _, line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = offset + 1
    try:
        for cells in table:
            row = Row(path, start, dict(zip(names, cells, strict=False)))
            if "".join(cells[len(names) :]).strip():
                raise row.error(f"{len(cells)} cells under {len(names)} columns; quote a text that holds {delimiter!r}")
            if "".join(cells).strip():
                yield row
            start = offset + table.line_num + 1
    except csv.Error as error:
        raise DetectorError(f"{path}, line {start}: not valid CSV ({error})") from None
