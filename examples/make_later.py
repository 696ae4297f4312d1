"""Write later.csv beside this script: six synthetic months of calls, with their outcomes.

From May on, the model knows far less about the clients than it did in campaign.csv.
"""

import runpy
from pathlib import Path

import numpy as np

campaign = runpy.run_path(str(Path(__file__).with_name("make_campaign.py")))
generator = np.random.default_rng(1)
_, bought, _, score = campaign["clients"](12_000, generator)
date = np.datetime64("2026-01-01") + np.sort(generator.integers(181, size=len(score)))
is_stale = (date >= np.datetime64("2026-05-01")) & (generator.random(len(score)) < 0.5)
score[is_stale] = generator.permutation(score[is_stale])
campaign["write"]("later.csv", {"date": date, "truth": bought, "score": score})
