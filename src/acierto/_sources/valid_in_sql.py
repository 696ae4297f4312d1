"""The schema's rule for a valid number, as SQL, for files and databases alike."""

import math

from acierto._tally.schema import Valid


def conditions(number: str, valid: Valid) -> list[str]:
    """What a double must meet. An infinite end needs no test, and standard SQL cannot spell it."""
    ends = ((">=", valid.least), ("<=", valid.most))
    found = [f"{number} {sign} {end!r}" for sign, end in ends if math.isfinite(end)]
    return [*found, f"{number} = ROUND({number})"] if valid.whole else found
