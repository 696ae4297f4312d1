"""What each row brings and costs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from acierto._measures.labels import Prices
from acierto._types import Floats


class RowPrices(NamedTuple):
    gain: Floats
    cost: Floats
    miss_cost: Floats

    @property
    def stake(self) -> Floats:
        """What it is worth to flag a row that is positive, before the cost."""
        return self.gain + self.miss_cost

    def expected_profit(self, probability: Floats) -> Floats:
        """What flagging each row is expected to add."""
        return probability * self.stake - self.cost


def with_fixed(own: Mapping[str, Floats], prices: Prices, rows: int) -> RowPrices:
    fixed = {name: np.broadcast_to(float(price), rows) for name, price in vars(prices).items()}
    return RowPrices(**{**fixed, **own})
