"""A whole evaluation of a tagger, against seqeval's F1 alone. Synthetic tags."""

import math
from collections.abc import Iterator

import numpy as np
from seqeval.metrics import f1_score

import acierto
from benchmarks.harness import Figure, Race

_TAGS = np.array(["O", *(f"{p}-{t}" for t in ("PER", "LOC", "ORG", "MISC") for p in "BI")], object)
_SENTENCE = 20  # tokens, on average


def figures(tokens: int = 1_000_000) -> Iterator[Figure]:
    truth, predicted = sentences(tokens)
    yield Race(
        f"Entities in {tokens:,} tokens",
        lambda: acierto.evaluate(truth, predicted)["f1_micro"].value,
        "seqeval's f1_score",
        lambda: f1_score(truth, predicted),
        at_least=20,
        agree=math.isclose,
    ).run()


def sentences(tokens: int) -> list[list[list[str]]]:
    """About a sixth of the tokens are in an entity, as in CoNLL-2003, and 3% get a random tag."""
    generator = np.random.default_rng(0)
    truth = np.where(generator.random(tokens) < 0.11, 2 * generator.integers(4, size=tokens) + 1, 0)
    goes_on = (truth[:-1] > 0) & (generator.random(tokens - 1) < 0.5)
    truth[1:][goes_on] = truth[:-1][goes_on] + 1
    slips = generator.random(tokens) < 0.03
    predicted = np.where(slips, generator.integers(len(_TAGS), size=tokens), truth)
    cuts = np.flatnonzero(generator.random(tokens) < 1 / _SENTENCE)
    return [[part.tolist() for part in np.split(_TAGS[side], cuts)] for side in (truth, predicted)]
