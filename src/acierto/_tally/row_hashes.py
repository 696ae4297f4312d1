"""A number for each row that depends on its cells alone, for sampling without regard to order."""

from collections.abc import Iterable, Sequence

import numpy as np

from acierto._types import Array, Label

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, whose multiples spread evenly


def label_keys(labels: Sequence[Label]) -> Array:
    from hashlib import blake2b  # arrays are never sampled, and start sooner without OpenSSL

    texts = (ascii(sorted(map(ascii, x)) if isinstance(x, frozenset) else x) for x in labels)
    digests = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, np.uint64)


def number_keys(numbers: Array) -> Array:
    return numbers.astype(np.float64 if numbers.dtype.kind == "f" else np.int64).view(np.uint64)


def row_hashes(keys: Iterable[Array]) -> Array:
    """From the keys of each column, which must come in an order of their own, such as by name."""
    hashes = np.zeros(1, np.uint64)
    for key in keys:
        hashes = (hashes ^ key) * _ODD + _ODD
        hashes ^= hashes >> np.uint64(32)
    return hashes
