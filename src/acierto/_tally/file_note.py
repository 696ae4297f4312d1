"""What the reader of a report is told about one file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileNote:
    name: str
    assumed_encoding: str | None = None  # what text that was not UTF-8 was read as
    totals: tuple[int, ...] = ()  # the number of each line of totals that was passed over
    unit: str = "line"  # or "row", in a workbook
