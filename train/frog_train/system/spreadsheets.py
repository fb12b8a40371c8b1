"""CSV files that open rightly in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from frog_envs import FrogError
from frog_envs.errors import trying_to
from frog_envs.files import require_writable, write_atomically

# Where a formula could begin. In many countries a spreadsheet also starts a cell at a semicolon.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
_NUMBER_OR_DATE = re.compile(r"[\s($.]*\d[\d\s.,:/%)+eE-]*")


def require_csv_place(path: Path) -> None:
    """For before the work, so that a slip in the name costs neither the result nor another file."""
    if path.is_dir() or (path.exists() and path.suffix.lower() != ".csv"):
        raise FrogError(f"{path} already exists and is not a .csv file; name another")
    with trying_to(f"write {path}"):
        require_writable(next(folder for folder in path.absolute().parents if folder.exists()))


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Numbers stay numbers and text stays text. Without the byte order mark, Excel would not read UTF-8."""
    headings, text = list(dict.fromkeys(name for row in rows for name in row)), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, headings))
    writer.writerows([_cell(row.get(name)) for name in headings] for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.getvalue().encode("utf-8-sig", "backslashreplace"))


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from working out what follows it."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    return f"'{value}" if _NUMBER_OR_DATE.fullmatch(value) else _FORMULA.sub(r"\1'", value)
