"""Reads TOML files, rule options and numbers as people save and type them."""

import json
import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from frog_envs import FrogError
from frog_envs.errors import shown
from frog_envs.files import read_whole
from frog_envs.formats import encoding_of

MAX_FILE_BYTES = 2**20
_USERS_OWN = ("network_options", "opponents")  # their keys are Python arguments and paths, so stay as written
# TOML reads `steps = 500.000` as 500, where much of the world means half a million.
_DOTTED_THOUSANDS = re.compile(
    r"^[ \t]*(\w*steps|games|batch_size)[ \t]*=[ \t]*[1-9][0-9]{0,2}\.000\b", re.I | re.M
)
_COUNT = re.compile(r"[+-]?[0-9]{1,30}(_[0-9]{1,30}){0,10}(\.[0-9]{1,30})?([eE]\+?[0-9]{1,2})?")


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's tables, with keys in lower case and underscores for hyphens."""
    content = read_whole(path, MAX_FILE_BYTES)
    try:
        text = content.decode(encoding_of(content), "surrogateescape")
    except UnicodeDecodeError as error:
        raise FrogError(f"{path} is not valid {error.encoding.upper()}; save the file as UTF-8") from None
    text = re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a\x00")
    if dotted := _DOTTED_THOUSANDS.search(text):
        raise FrogError(
            f"{path}: {shown(dotted[0].strip())} is ambiguous; write a count without a point, as 1_000"
        )
    try:
        tables = tidy_keys(tomllib.loads(text))
    except FrogError as error:
        raise FrogError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        line = _line_at_fault(text, error)
        _require_decoded(path, line.partition("#")[0])
        raise FrogError(f"{path} is not valid TOML: {error}: {shown(line)}") from None
    _require_decoded(path, json.dumps(tables, ensure_ascii=False, default=str))
    return tables


def _require_decoded(path: Path, text: str) -> None:
    """Refuse bytes that were not UTF-8: one old Windows code page cannot be told from another."""
    if len(parts := re.split("[\udc80-\udcff]", text)) > 1:
        raise FrogError(f"{path}: what follows {shown(parts[0][-30:])} is not UTF-8; save the file as UTF-8")


def _line_at_fault(text: str, error: Exception) -> str:
    place = re.search(r"at line (\d+)", str(error))
    lines = text.rstrip("\n").split("\n")
    return lines[min(int(place[1]), len(lines)) - 1] if place else lines[-1]


def tidy_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [tidy_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    tidy: dict[str, Any] = {}
    for key, item in value.items():
        name = key.strip().lower().replace("-", "_")
        if name in tidy:
            raise FrogError(f"the key {shown(name)} is given twice, in different spellings")
        tidy[name] = item if name in _USERS_OWN else tidy_keys(item)
    return tidy


def parse_count(text: str) -> int:
    """A whole number, also written as 1e6 or 1_000_000."""
    plain = text.strip()
    if re.fullmatch(r"[1-9][0-9]{0,2}([.,][0-9]{3})+", plain):
        raise FrogError(f"{shown(text)} is ambiguous; write {re.sub('[.,]', '_', plain)} for thousands")
    if not _COUNT.fullmatch(plain) or (number := Decimal(plain)) != int(number):
        raise FrogError(f"{shown(text)} is not a whole number")
    return int(number)


def parse_rule(text: str) -> tuple[str, Any]:
    """NAME=VALUE, where the value is TOML, JSON or a bare word, and a name may be `deck.fish`."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip() or not value.strip():
        raise FrogError(f"--rule takes NAME=VALUE, not {shown(text)}")
    if len(text) > MAX_FILE_BYTES:
        raise FrogError(f"--rule {shown(name)} is longer than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    head, dot, key = name.partition(".")
    parsed = _parse_value(name, value.strip())
    return next(iter(tidy_keys({head: {key: parsed} if dot else parsed}).items()))


def _parse_value(name: str, text: str) -> Any:
    bare_list = re.fullmatch(r"[0-9]+( *, *[0-9]+)+", text) and not re.match(r"0,[0-9]+$", text)
    for read in (_toml_value, json.loads):
        try:
            return read(f"[{text}]" if bare_list else text)
        except (ValueError, RecursionError):
            continue
    if text[0] in "[{":
        raise FrogError(f"--rule {name.strip()}: {shown(text)} is neither a TOML nor a JSON value")
    return text


def _toml_value(text: str) -> Any:
    (value,) = tomllib.loads(f"value = {text}").values()
    return value
