"""Refusing a file that is given twice, whose rows would pass for twice the evidence."""

import os
from collections.abc import Hashable, Iterator

from acierto._errors import refusal
from acierto._output import split_sheet
from acierto._sources.location import Location


def check_each_once(location: Location) -> None:
    seen: dict[Hashable, str] = {}
    for identity, path in _files(location):
        if identity in seen:
            kind = "same_path" if seen[identity] == path else "same_file"
            raise refusal(f"reading.twice.{kind}", source=path, other=seen[identity])
        seen[identity] = path


def check_sides_apart(reference: Location, new_rows: Location) -> None:
    """Rows that are on both sides would hide a change."""
    earlier = dict(_files(reference))
    for identity, path in _files(new_rows):
        if identity in earlier:
            raise refusal("reading.twice.in_reference", source=path)


def _files(location: Location) -> Iterator[tuple[Hashable, str]]:
    """Each file or sheet, with what stays the same under every link and spelling of its path."""
    for given in location.paths or ():
        book, sheet = split_sheet(given)
        paths = [book]
        if os.path.isdir(book):
            from acierto._sources.files.folders import walk_parts

            paths = [path for path, _ in walk_parts(book)]
        for path in filter(os.path.isfile, paths):
            status = os.stat(path)
            # Some file systems number no file.
            file = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            yield (
                (file, (sheet or location.sheet or "").casefold()),
                os.fspath(given) if sheet else path,
            )
