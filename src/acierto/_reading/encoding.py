"""The `encoding` of a call, which holds for every text file that the call reads."""

import codecs
import os
import re

from acierto._errors import refusal
from acierto._output import split_sheet
from acierto._sources.location import Location

_NOT_TEXT = re.compile(r"\.(parquet|xls[xmb]?|ods|tally)$", re.I)


def codec_for(encoding: str | None, location: Location, *other_inputs: object) -> str | None:
    """Python's name for the encoding, once it is known to have some file to apply to."""
    if encoding is None:
        return None
    try:
        "a".encode(encoding).decode(encoding, "replace")  # a codec such as base64 gives no text
    except (LookupError, TypeError, ValueError):
        raise refusal("files.unknown_encoding", name=str(encoding)) from None
    inputs = (location.data, location.truth_file, *other_inputs)
    paths = [split_sheet(path)[0] for one in inputs for path in Location(one).paths or ()]
    if location.spark or all(_NOT_TEXT.search(os.fspath(path)) for path in paths):
        raise refusal("files.encoding_alone")
    # The reader keeps utf-8-sig for text whose encoding nobody named.
    return codecs.lookup(encoding).name.removesuffix("-sig")
