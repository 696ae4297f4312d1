"""What pandas and Arrow note about a Parquet file's columns, of which DuckDB knows nothing."""

import base64
import json
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_CLOCK_PERIODS = {
    "D": ("days", "%Y-%m-%d"),
    "h": ("hours", "%Y-%m-%d %H:00"),
    "min": ("minutes", "%Y-%m-%d %H:%M"),
    "s": ("seconds", "%Y-%m-%d %H:%M:%S"),
    "ms": ("milliseconds", "%Y-%m-%d %H:%M:%S.%g"),
    "us": ("microseconds", "%Y-%m-%d %H:%M:%S.%f"),
}
_BEFORE_PANDAS_2_2 = {"A": "Y", "H": "h", "T": "min", "S": "s", "L": "ms", "U": "us"}
_ARROW_TIMESTAMP = 10  # its number among Arrow's types


def periods(notes: Mapping[bytes, bytes]) -> dict[str, str]:
    """The frequency of each column of pandas periods, which are stored as a count from 1970."""
    types = ((name, str(column.get("numpy_type"))) for name, column in _pandas_columns(notes))
    found = ((name, re.fullmatch(r"period\[\d*(.+)]", kind)) for name, kind in types)
    return {name: match[1] for name, match in found if match}


def period_text(cell: str, frequency: str) -> str:
    """SQL for a period as pandas prints it."""
    unit, _, anchor = frequency.partition("-")
    unit = _BEFORE_PANDAS_2_2.get(unit, unit)

    def after(count: str, steps: str = "days", shown: str = "%Y-%m-%d") -> str:
        return f"strftime(TIMESTAMP '1970-01-01' + to_{steps}({count}), '{shown}')"

    if unit == "Y":
        return after(f"{cell}::INTEGER", "years", "%Y")
    if unit == "M":
        return after(f"{cell}::INTEGER", "months", "%Y-%m")
    if unit == "Q":
        return f"(1970 + floor({cell} / 4)::BIGINT) || 'Q' || (1 + ({cell} & 3))"
    if unit == "W" and anchor in _WEEKDAYS:
        last = f"7 * {cell}::INTEGER - 4 + {_WEEKDAYS.index(anchor)}"
        return f"{after(f'{last} - 6')} || '/' || {after(last)}"
    if unit == "B":  # 1970 began on a Thursday
        return after(f"({cell} + 2 * floor(({cell} + 3) / 5))::INTEGER")
    if unit in _CLOCK_PERIODS:
        return after(f"{cell}::INTEGER" if unit == "D" else cell, *_CLOCK_PERIODS[unit])
    return f"{cell}::VARCHAR"


def zones(notes: Mapping[bytes, bytes]) -> dict[str, str]:
    """The time zone of each column that was saved with one."""
    found = {
        name: (one.get("metadata") or {}).get("timezone") for name, one in _pandas_columns(notes)
    }
    with suppress(KeyError, ValueError, IndexError, struct.error):
        found |= _arrow_zones(base64.b64decode(notes[b"ARROW:schema"]))
    return {name: zone for name, zone in found.items() if isinstance(zone, str)}


def zoned_text(cell: str, zone: str) -> str:
    """SQL for an instant as the clocks of a zone show it, with its offset."""
    utc = f"timezone('UTC', {cell})"
    if fixed := re.fullmatch(r"([-+])(\d\d):(\d\d)", zone):
        return f"({utc} {fixed[1]} INTERVAL '{fixed[2]}:{fixed[3]}:00')::VARCHAR || '{zone}'"
    local = f"timezone('{zone}', {cell})"
    ahead = f"date_diff('minute', {utc}, {local})"
    offset = f"printf('%02d:%02d', abs({ahead}) // 60, abs({ahead}) % 60)"
    return f"{local}::VARCHAR || if({ahead} < 0, '-', '+') || {offset}"


def _pandas_columns(notes: Mapping[bytes, bytes]) -> list[tuple[str, dict[str, Any]]]:
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        columns = json.loads(notes[b"pandas"])["columns"]
        return [(column.get("field_name") or column["name"], column) for column in columns]
    return []


def _arrow_zones(message: bytes) -> Iterator[tuple[str, str]]:
    """Arrow's schema is a FlatBuffer. It is read here so that no answer depends on PyArrow."""

    def number(at: int, form: str) -> int:
        return int(struct.unpack_from(f"<{form}", message, at)[0])

    def follow(at: int) -> int:
        return at + number(at, "I")

    def slot(table: int, index: int) -> int:
        """Where a table holds a member, or 0 if it has none."""
        layout, entry = table - number(table, "i"), 4 + 2 * index
        offset = number(layout + entry, "H") if entry < number(layout, "H") else 0
        return offset and table + offset

    def text(at: int) -> str:
        start = follow(at) + 4
        return message[start : start + number(start - 4, "I")].decode()

    schema = follow(slot(follow(8), 2))  # after a marker and a length
    fields = follow(slot(schema, 1))
    for n in range(number(fields, "I")):
        field = follow(fields + 4 + 4 * n)
        is_time = message[slot(field, 2)] == _ARROW_TIMESTAMP
        if is_time and (zone := slot(follow(slot(field, 3)), 1)):
            yield text(slot(field, 0)), text(zone)
