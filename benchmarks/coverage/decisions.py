"""Whether what `decide` says of new rows comes true, on synthetic rows whose chances are known."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import acierto
from benchmarks.harness import Figure

_POPULATION = 400_000
_MOST_FAILURES = 0.06


def clients(rows, generator, *, size=1, spread=1.0, centre=-2.0):
    """Calibrated scores and log-normal values. A cluster shares its luck and its value."""
    cluster = np.arange(rows) // size
    score = 1 / (1 + np.exp(-generator.normal(centre, 1.3, rows)))
    truth = generator.random(cluster[-1] + 1)[cluster] < score
    value = generator.lognormal(4, spread, cluster[-1] + 1)[cluster]
    return truth, score, value, cluster if size > 1 else None


def expected_profit_holds(rows, size, spread, budget, repeats):
    """The share of intervals that hold what the chosen cut earns on as many new rows."""
    generator, held, cost = np.random.default_rng(0), [], 8
    _, score, value, _ = clients(_POPULATION, generator, spread=spread)
    worth = score * value - cost
    for _ in range(repeats):
        truth, score, value, cluster = clients(rows, generator, size=size, spread=spread)
        decision = acierto.decide(
            truth, score=score, gain=value, cost=cost, cluster=cluster, budget=budget
        )
        if decision.threshold is not None:
            real = rows * np.mean(worth * (worth >= decision.threshold))
            held.append(decision.expected.low <= real <= decision.expected.high)
    return np.mean(held)


def clustered_f1_holds(clusters, size, repeats):
    generator, held = np.random.default_rng(0), []
    _, chance, *_ = clients(_POPULATION // 4, generator, centre=-1)
    for _ in range(repeats):
        truth, score, _, cluster = clients(clusters * size, generator, size=size, centre=-1)
        decision = acierto.decide(truth, score=score, cluster=cluster)
        is_flagged = chance >= decision.threshold
        real = 2 * (chance @ is_flagged) / (is_flagged.sum() + chance.sum())
        held.append(decision.expected.low <= real <= decision.expected.high)
    return np.mean(held)


def rule_fails(rule, rows, size, repeats):
    """The share of samples whose threshold breaks the rule in the population."""
    generator, failed = np.random.default_rng(0), []
    _, chance, *_ = clients(_POPULATION // 4, generator, centre=-1)
    name, bound = rule.replace(".low", "").split(">=")
    goal = "precision" if name == "recall" else "recall"
    for _ in range(repeats):
        truth, score, _, cluster = clients(rows, generator, size=size, centre=-1)
        cut = acierto.decide(
            truth, score=score, cluster=cluster, maximize=goal, subject_to=rule
        ).threshold
        if cut is None:
            failed.append(False)
            continue
        is_flagged = chance >= cut
        hits, passed = chance @ is_flagged, (1 - chance) @ ~is_flagged
        real = {
            "recall": hits / chance.sum(),
            "precision": hits / is_flagged.sum(),
            "specificity": passed / (1 - chance).sum(),
        }
        failed.append(real[name] < float(bound))
    return np.mean(failed)


# The chance of a right answer, by a confidence that is uniform between 0 and 1. With the second,
# every threshold just misses the rule, which gives luck the most tries.
ACCURACIES = {
    "rising": lambda confidence: 1 - 0.5 * (1 - confidence) ** 2,
    "just short": lambda confidence: np.full_like(confidence, 0.9499),
    "short at the top": lambda confidence: np.minimum(0.945, 0.5 + confidence),
}


def promise_fails(shape, rows, size, repeats):
    """The share of samples in which accuracy>=0.95 is promised and untrue; the share accepted."""
    generator, failed, accepted = np.random.default_rng(0), [], []
    cluster, accuracy = np.arange(rows) // size, ACCURACIES[shape]
    for _ in range(repeats):
        confidence, truth = generator.random(rows), generator.integers(0, 3, rows)
        is_wrong = generator.random(cluster[-1] + 1)[cluster] > accuracy(confidence)
        decision = acierto.decide(
            truth,
            (truth + is_wrong) % 3,
            score=confidence,
            cluster=cluster if size > 1 else None,
            accept="accuracy>=0.95",
        )
        cut = decision.threshold
        failed.append(cut is not None and accuracy(np.linspace(cut, 1, 1000)).mean() < 0.95)
        accepted.append(decision.flagged / rows)
    return np.mean(failed), np.mean(accepted)


def amounts(repeats) -> Iterator[Figure]:
    grid = [*product((200, 2000), [1], (0.5, 1.5), [None]), (2000, 1, 1, 100), (1000, 10, 1, None)]
    rates = [expected_profit_holds(*scenario, repeats // 4) for scenario in grid]
    yield Figure("Expected profit, log-normal amounts", "worst coverage", min(rates), 0.88)
    yield Figure("Expected profit, log-normal amounts", "mean coverage", np.mean(rates), 0.94)
    rates = [clustered_f1_holds(clusters, 10, repeats // 4) for clusters in (20, 100)]
    yield Figure("F1 of a threshold tuned on clusters", "worst coverage", min(rates), 0.92)


def rules(repeats) -> Iterator[Figure]:
    asked = ("specificity.low>=0.9", "recall.low>=0.8", "precision.low>=0.6")
    grid = product(asked, ((300, 1), (2000, 1), (600, 10)))
    worst = max(rule_fails(rule, *sample, repeats // 4) for rule, sample in grid)
    yield Figure("A tuned .low rule", "worst rate of failure", worst, at_most=_MOST_FAILURES)
    plain = rule_fails("specificity>=0.9", 300, 1, repeats // 4)
    yield Figure("A tuned rule on the value", "rate of failure", plain)


def promises(repeats) -> Iterator[Figure]:
    grid = product(ACCURACIES, ((500, 1), (5000, 1), (3000, 10)))
    worst = max(promise_fails(shape, *sample, repeats // 2)[0] for shape, sample in grid)
    yield Figure("The promise of --accept", "worst rate of failure", worst, at_most=_MOST_FAILURES)


def figures(repeats: int = 1000) -> Iterator[Figure]:
    for part in (amounts, rules, promises):
        yield from part(repeats)
