"""Whether what `decide` says of new rows comes true, on synthetic rows whose chances are known."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import acierto
from benchmarks.harness import Figure

_POPULATION = 400_000
_MOST_FAILURES = 0.06
_CAMPAIGNS = 10  # new ones, for each decision


def clients(rows, generator, *, size=1, spread=1.0, centre=-2.0):
    """Calibrated scores and log-normal values. A cluster shares its luck and its value."""
    cluster = np.arange(rows) // size
    score = 1 / (1 + np.exp(-generator.normal(centre, 1.3, rows)))
    truth = generator.random(cluster[-1] + 1)[cluster] < score
    value = generator.lognormal(4, spread, cluster[-1] + 1)[cluster]
    return truth, score, value, cluster if size > 1 else None


def next_profit_is_held(rows, size, spread, budget, prevalence, repeats):
    """The share of ranges that hold what the chosen cut earns on the next rows, as many of them.

    With no spread, every client has one price. At a prevalence, the old rows were drawn by outcome.
    """
    generator, held, cost = np.random.default_rng(0), [], 8
    kind = {"size": size, "spread": spread}
    for _ in range(repeats):
        truth, score, value, cluster = clients(rows, generator, **kind)
        gain = value if spread else value[0]
        options = {"cluster": cluster, "budget": budget, "prevalence": prevalence}
        decision = acierto.decide(
            truth, score=score, gain=gain, cost=cost / 8 if prevalence else cost, **options
        )
        if decision.threshold is None:
            continue
        is_by_score = decision.to_dict()["ranked_by"] == "score"
        for _ in range(_CAMPAIGNS):
            truth, score, value, _ = clients(rows * (4 if prevalence else 1), generator, **kind)
            if prevalence:
                chance = np.where(truth, prevalence / truth.sum(), (1 - prevalence) / sum(~truth))
                drawn = generator.choice(len(truth), rows, p=chance)
                truth, score, value = truth[drawn], score[drawn], value[drawn]
            rank = score if is_by_score else score * value - cost
            called = np.argsort(-rank)[: np.count_nonzero(rank >= decision.threshold)][:budget]
            earned = np.sum(truth[called] * value[called] - (cost / 8 if prevalence else cost))
            held.append(decision.expected.low <= earned <= decision.expected.high)
    return np.mean(held)


def in_population(name, threshold, chance, prevalence=None, is_noise=False):
    """A metric at a threshold, for scores that are chances, or else that tell nothing."""
    is_flagged, prevalence = chance >= threshold, prevalence or chance.mean()
    recall = np.average(is_flagged, weights=None if is_noise else chance)
    fpr = np.average(is_flagged, weights=None if is_noise else 1 - chance)
    tp, fp = prevalence * recall, (1 - prevalence) * fpr
    return {
        "recall": recall,
        "specificity": 1 - fpr,
        "precision": tp / (tp + fp) if tp else np.nan,
        "f1": 2 * tp / (tp + fp + prevalence),
        "accuracy": tp + 1 - prevalence - fp,
        "balanced_accuracy": (recall + 1 - fpr) / 2,
    }[name]


def objective_is_held(name, rows, is_noise, repeats, **options):
    """The share of the objective's intervals that hold its true value at the chosen threshold."""
    generator, held = np.random.default_rng(0), []
    _, chance, *_ = clients(_POPULATION // 8, generator, centre=-1)
    for _ in range(repeats):
        truth, score, *_ = clients(rows, generator, centre=-1)
        if is_noise:
            truth = generator.random(rows) < 0.3
        decision = acierto.decide(truth, score=score, maximize=name, **options)
        if decision.threshold is not None:
            real = in_population(
                name, decision.threshold, chance, 0.3 if is_noise else None, is_noise
            )
            held.append(decision[name].low <= real + 1e-9 and real - 1e-9 <= decision[name].high)
    return np.mean(held)


def clustered_f1_holds(clusters, size, repeats):
    generator, held = np.random.default_rng(0), []
    _, chance, *_ = clients(_POPULATION // 4, generator, centre=-1)
    for _ in range(repeats):
        truth, score, _, cluster = clients(clusters * size, generator, size=size, centre=-1)
        decision = acierto.decide(truth, score=score, cluster=cluster)
        real = in_population("f1", decision.threshold, chance)
        held.append(decision["f1"].low <= real <= decision["f1"].high)
    return np.mean(held)


def rule_fails(rule, rows, design, repeats, *, is_noise=False):
    """The share of samples whose threshold breaks the rule in the population.

    In noise, 0.2999 of the rows are positive at every threshold, which gives luck the most tries.
    """
    generator, failed = np.random.default_rng(0), []
    _, chance, *_ = clients(_POPULATION // 8, generator, centre=-1)
    name, bound = rule.replace(".value", "").split(">=")
    goal = "precision" if name == "recall" else "recall"
    size, rate = 10 if design == "clusters" else 1, 0.2999 if is_noise else None
    prevalence = (rate or 0.1) if design == "prevalence" else None
    for _ in range(repeats):
        truth, score, _, cluster = clients(rows, generator, size=size, centre=-1)
        if is_noise:
            truth = generator.random(rows // size).repeat(size) < rate
        weight = generator.lognormal(0, 0.7, rows) if design == "weights" else None
        options = {"cluster": cluster, "weight": weight, "prevalence": prevalence}
        cut = acierto.decide(
            truth, score=score, maximize=goal, subject_to=rule, **options
        ).threshold
        real = (
            np.inf
            if cut is None
            else in_population(name, cut, chance, rate or prevalence, is_noise)
        )
        failed.append(real < float(bound))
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


def gives_up_half(repeats):
    """How often under half is accepted of the 40% that calibrated confidences allow at 0.9."""
    generator, accepted, rows = np.random.default_rng(0), [], 1500
    for _ in range(repeats):
        confidence, truth = generator.uniform(0.5, 1, rows), generator.integers(0, 3, rows)
        predicted = (truth + (generator.random(rows) > confidence)) % 3
        decision = acierto.decide(truth, predicted, score=confidence, accept="accuracy>=0.9")
        accepted.append(decision.flagged / rows)
    return np.mean(np.array(accepted) < 0.2)


def campaigns(repeats) -> Iterator[Figure]:
    grid = [
        *product((200, 2000), [1], (0, 0.5, 1.5), [None], [None]),
        *product([2000], [1], (0, 1), [100], [None]),
        *product([1000], [10], (0, 1), [None], [None]),
        (2000, 1, 0, None, 0.02),
    ]
    rates = [next_profit_is_held(*scenario, repeats // 4) for scenario in grid]
    yield Figure("The next campaign's profit", "worst coverage", min(rates), 0.88)
    yield Figure("The next campaign's profit", "mean coverage", np.mean(rates), 0.94)


def objectives(repeats) -> Iterator[Figure]:
    goals = [(name, {}) for name in ("f1", "accuracy", "balanced_accuracy", "precision")]
    goals += [("precision", {"subject_to": f"recall{part}>=0.2"}) for part in ("", ".value")]
    rates = [
        objective_is_held(name, rows, is_noise, repeats // 4, **options)
        for (name, options), rows, is_noise in product(goals, (100, 1000), (False, True))
    ]
    yield Figure("The objective at its tuned threshold", "worst coverage", min(rates), 0.88)
    yield Figure("The objective at its tuned threshold", "mean coverage", np.mean(rates), 0.94)
    rates = [clustered_f1_holds(clusters, 10, repeats // 4) for clusters in (20, 100)]
    yield Figure("F1 of a threshold tuned on clusters", "worst coverage", min(rates), 0.92)


def rules(repeats) -> Iterator[Figure]:
    samples = ((300, None), (2000, None), (600, "weights"), (600, "clusters"), (600, "prevalence"))
    asked = ("specificity>=0.9", "recall>=0.8", "precision>=0.4")
    rates = [rule_fails(rule, *sample, repeats // 4) for rule, sample in product(asked, samples)]
    rates.append(rule_fails("f1>=0.5", 200, None, repeats // 10))
    yield Figure("A tuned rule", "worst rate of failure", max(rates), at_most=_MOST_FAILURES)
    worst = max(rule_fails("precision>=0.3", *sample, repeats, is_noise=True) for sample in samples)
    yield Figure(
        "A rule that all just miss", "worst rate of failure", worst, at_most=_MOST_FAILURES
    )
    plain = rule_fails("specificity.value>=0.9", 300, None, repeats // 4)
    yield Figure("A tuned rule on the value", "rate of failure", plain)


def promises(repeats) -> Iterator[Figure]:
    grid = product(ACCURACIES, ((500, 1), (5000, 1), (3000, 10)))
    worst = max(promise_fails(shape, *sample, repeats // 2)[0] for shape, sample in grid)
    yield Figure("The promise of --accept", "worst rate of failure", worst, at_most=_MOST_FAILURES)
    yield Figure("--accept", "rate of giving up half", gives_up_half(repeats), at_most=0.2)


def figures(repeats: int = 1000) -> Iterator[Figure]:
    for part in (campaigns, objectives, rules, promises):
        yield from part(repeats)
