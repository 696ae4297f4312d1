"""Tallies as files. docs/tally-format.md describes the format, which every version must read."""

import hashlib
import json
import struct
from pathlib import Path

from acierto._errors import refusal
from acierto._output import PathLike, atomic
from acierto._tally.counted import Counted
from acierto._tally.plausibility import check_amounts
from acierto._tally.storage.consistency import check_consistent
from acierto._tally.storage.header import header_in, header_out
from acierto._tally.storage.values import require
from acierto._tally.vocabulary import with_new_names
from acierto._types import Array

VERSION = 3
# A reader that ignored one of these keys would give wrong figures, so each needs a version.
_KEY_SINCE = {
    **dict.fromkeys(("score_types", "score_is_confidence", "cluster", "invalid"), 2),
    "drops_unanswered": 3,
    "entities": 3,
    "cluster_assumed": 3,
    "run": 3,
    "unlabelled": 3,
    **dict.fromkeys(("estimates_truth", "judge", "strata"), 3),
}
_MAGIC = b"\x89TALLY\r\n"
_PREFIX = struct.Struct("<8sQQ")  # magic, version, length of the header
_CHECKSUM_BYTES = 32


def save(counted: Counted, path: PathLike) -> None:
    check_amounts(counted)
    arrays: list[Array] = []
    described = header_out(with_new_names(counted), arrays)
    version = max(_KEY_SINCE.get(key, 1) for key in described)
    header = json.dumps(described, separators=(",", ":"), allow_nan=False).encode()
    header += b" " * (-len(header) % 8)
    checksum = hashlib.sha256()
    with atomic(path, counted.provenance.paths) as draft, open(draft, "wb") as file:
        front = memoryview(_PREFIX.pack(_MAGIC, version, len(header)) + header)
        for part in (front, *(array.data for array in arrays)):
            checksum.update(part)
            file.write(part)
        file.write(checksum.digest())


def load(path: PathLike) -> Counted:
    content = _content(path)
    _, version, length = _PREFIX.unpack_from(content)
    if version > VERSION:
        raise refusal("storage.newer", path=str(path), version=version, known=VERSION)
    try:
        require(version >= 1)
        header, body = content[_PREFIX.size :][:length], content[_PREFIX.size + length :]
        counted = header_in(json.loads(bytes(header)), body)
        check_consistent(counted)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise refusal("storage.inconsistent", path=str(path)) from None
    return counted


def is_tally(path: PathLike) -> bool:
    if Path(path).suffix.lower() == ".tally":
        return True
    try:
        if not Path(path).is_file():
            return False  # looking into a pipe would use up its first bytes
        with open(path, "rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except (OSError, ValueError):
        return False


def _content(path: PathLike) -> memoryview:
    """The file without its checksum, once that has been checked."""
    try:
        whole = memoryview(Path(path).read_bytes())
    except OSError as error:
        raise refusal("storage.unreadable", path=str(path), cause=error.strerror) from None
    if not _MAGIC.startswith(whole[: len(_MAGIC)]):
        raise refusal("storage.not_a_tally", path=str(path))
    content, checksum = whole[:-_CHECKSUM_BYTES], whole[-_CHECKSUM_BYTES:]
    if len(content) < _PREFIX.size or hashlib.sha256(content).digest() != checksum:
        raise refusal("storage.damaged", path=str(path))
    return content
