"""What a policy remembers of the rows that it was made on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spread:
    """How the scores were spread, to tell whether later ones have shifted."""

    cuts: tuple[float, ...]  # rising, from the least score to the greatest
    shares: tuple[float, ...]  # of the rows at or above each cut
    worth: float  # as many independent rows would tell as much


@dataclass(frozen=True)
class Bands:
    """How the rows turned out, in bands of the number that ranks them.

    A hit is a positive row, or a right answer. Rows count by their weight and by what is at stake.
    """

    floors: tuple[float, ...]  # rising; where each band but the lowest starts
    rates: tuple[float, ...]  # the share of hits
    forecasts: tuple[float, ...] | None  # the share that the policy's probabilities foretold
    worths: tuple[float, ...]  # as many independent rows would tell as much
    design_effect: float  # by how much clusters multiply a variance
    optimism: float = 0.0  # how much choosing the threshold flattered the objective; money per row


@dataclass(frozen=True)
class LongRun:
    """The objective on new rows like the old, with its interval."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Summary:
    rows: int
    spreads: tuple[Spread, ...]  # with weights, one for each way to count the rows
    bands: Bands | None = None  # for a rule that is a cut
    long_run: LongRun | None = None  # for any other rule
    prevalence: float | None = None  # the share of positives that the decision supposed
