"""Whether recalibration, the cheapest action and each label's threshold do what is said of them."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.special import expit, logit, softmax

import acierto
from benchmarks.harness import Figure

POPULATION = 100_000
CALL = 5.0
BENDS = {
    "too sure": lambda odds: expit(2 * odds),
    "too shy": lambda odds: expit(odds / 2),
    "undersampled": lambda odds: expit(odds + 2),
    "points": lambda odds: 600 + 40 * odds,
    "percent": lambda odds: 100 * expit(odds),
}
COSTS = np.array([[0, 1, 2, 0.8], [4, 0, 1, 0.8], [20, 6, 0, 0.8]])
TABLE = {
    at: dict(zip((0, 1, 2, "review"), row.tolist(), strict=True)) for at, row in enumerate(COSTS)
}


def clients(generator, rows, centre=-2.5):
    """Each one's true log odds, whether they bought, and what they are worth."""
    odds = generator.normal(centre, 1.5, rows)
    return odds, (generator.random(rows) < expit(odds)) * 1, generator.lognormal(3.6, 0.8, rows)


def cases(generator, rows, classes=3):
    """Each one's true probabilities, and its class."""
    chances = softmax(generator.normal(0, 1.5, (rows, classes)) - np.linspace(0, 2, classes), 1)
    return chances, (generator.random((rows, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)


def share(name, held, least=0.88):
    return Figure(name, "share of samples", float(np.mean(held)), least)


def bent_scores(repeats) -> Iterator[Figure]:
    """Profit on the population, against that of deciding on the true probabilities."""
    generator = np.random.default_rng(0)
    odds, _, worth = clients(generator, POPULATION)
    adds = expit(odds) * worth - CALL
    for rows in (1500, 6000):
        earned, held, bias = {}, [], []
        for _ in range(max(5, repeats // 25)):
            old, truth, gain = clients(generator, rows)
            tried = [("sound", expit, False), *((k, v, None) for k, v in BENDS.items())]
            tried += [(f"{k}, as it is", v, False) for k, v in list(BENDS.items())[:3]]
            for name, bend, calibrate in tried:
                made = acierto.decide(
                    truth, score=bend(old), gain=gain, cost=CALL, calibrate=calibrate
                )
                profit = rows * np.mean(adds * made.policy.predict(bend(odds), gain=worth))
                earned.setdefault(name, []).append(profit)
                if name in BENDS:
                    new, bought, value = clients(generator, rows)
                    got = (bought * value - CALL) @ made.policy.predict(bend(new), gain=value)
                    held.append(made.expected.low <= got <= made.expected.high)
                    bias.append(made.expected.value / profit - 1)
        for name in list(earned)[1:]:
            lost = 1 - np.mean(earned[name]) / np.mean(earned["sound"])
            yield Figure(
                f"{name}, {rows} rows", "profit lost", lost, None, 0.01 if name in BENDS else None
            )
        yield share(f"range of profit after a fit, {rows} rows", held)
        yield Figure(f"profit after a fit, {rows} rows", "bias", float(np.mean(bias)))


def sound_samples(generator, rows):
    """The arguments of `decide` for each way to sample rows whose scores are sound."""
    odds, truth, _ = clients(generator, rows)
    yield "plain", {"truth": truth, "score": expit(odds)}
    yield "two decimals", {"truth": truth, "score": expit(odds).round(2)}
    odds, truth, _ = clients(generator, 4 * rows)
    kept = (truth == 1) | (generator.random(len(truth)) < 0.15)
    sample = {"truth": truth[kept], "score": expit(odds[kept])}
    yield "weights", {**sample, "weight": np.where(truth[kept], 1, 1 / 0.15)}
    prevalence = float(expit(np.random.default_rng(0).normal(-2.5, 1.5, POPULATION)).mean())
    yield "prevalence", {**sample, "prevalence": prevalence}
    cluster = np.arange(rows) // 5
    odds = generator.normal(-2, 1.5, rows // 5)[cluster]
    truth = (generator.random(rows // 5)[cluster] < expit(odds)) * 1
    yield "clusters", {"truth": truth, "score": expit(odds), "cluster": cluster}


def sound_scores(repeats) -> Iterator[Figure]:
    generator = np.random.default_rng(1)
    for rows in (200, 2000):
        alone = {}
        for _ in range(repeats // 5):
            calls = {k: {**v, "gain": 60, "cost": CALL} for k, v in sound_samples(generator, rows)}
            for classes in (3, 10):
                chances, truth = cases(generator, rows, classes)
                given = {"truth": truth, "score": chances, "labels": range(classes)}
                calls[f"{classes} classes"] = given
            for name, given in calls.items():
                codes = [one.code for one in acierto.decide(**given).findings]
                alone.setdefault(name, []).append("scores_recalibrated" not in codes)
        yield from (share(f"left alone, {rows} rows, {k}", v, 0.95) for k, v in alone.items())


def cheapest_actions(repeats) -> Iterator[Figure]:
    generator = np.random.default_rng(2)
    population, _ = cases(generator, POPULATION // 2)
    of_actions, everyone = population @ COSTS, np.arange(len(population))
    of_likeliest = of_actions[everyone, population.argmax(axis=1)].mean()
    for rows, power in product((100, 1000), (1, 2.5)):
        held = {"cost": [], "range of cost": [], "saving": []}
        for _ in range(repeats // 5):
            (old, truth), (new, later) = cases(generator, rows), cases(generator, rows)
            old, new, bent = (softmax(power * np.log(p), 1) for p in (old, new, population))
            given = {"score": old, "labels": [0, 1, 2], "costs": TABLE}
            plain, made = acierto.evaluate(truth, **given)["cost"], acierto.decide(truth, **given)
            on_new, on_all = ((made.policy.probability(p) @ COSTS).argmin(1) for p in (new, bent))
            saving = made.to_dict()["plans"]["default"]["saving"]
            saved = of_likeliest - of_actions[everyone, on_all].mean()
            spent = COSTS[later, on_new].mean()
            held["cost"].append(plain.low <= of_likeliest <= plain.high)
            held["range of cost"].append(made.expected.low <= spent <= made.expected.high)
            held["saving"].append(saving["low"] <= saved <= saving["high"])
        kind = "sound" if power == 1 else "bent"
        yield from (share(f"{k}, {rows} rows, {kind}", v) for k, v in held.items())


def tagged(generator, rows, labels):
    """Labels that go together, from common to rare, whose scores are each bent their own way."""
    odds = generator.normal(0, 1.5, (rows, 1)) + generator.normal(0, 1.5, (rows, labels))
    odds -= np.linspace(1, 5.5, labels)
    luck = np.where(generator.random((rows, labels)) < 0.5, *generator.random((2, rows, 1)))
    return (logit(luck) < odds) * 1, expit(odds + np.resize([1, -1, 0], labels))


def f1_of(truth, flags, average):
    hits, both = ((truth * flags).sum(axis=0), truth.sum(axis=0) + flags.sum(axis=0))
    if average == "micro":
        return 2 * hits.sum() / both.sum()
    return np.mean(2 * hits[both > 0] / both[both > 0])


def label_thresholds(repeats) -> Iterator[Figure]:
    generator = np.random.default_rng(3)
    for rows, labels, average in product((300, 2000), (2, 12), ("macro", "micro")):
        held, figures = [], []
        for _ in range(repeats // 10):
            (truth, old), (later, new) = (tagged(generator, rows, labels) for _ in range(2))
            made = acierto.decide(truth, score=old, multilabel=True, maximize=f"f1_{average}")
            got = f1_of(later, made.policy.predict(new), average)
            held.append(made.expected.low <= got <= made.expected.high)
            figures.append((made[f"f1_{average}"].value - got, made.expected.value - got))
        name = f"{average} F1 of {labels} labels, {rows} rows"
        yield share(f"range of {name}", held)
        tuned, expected = np.mean(figures, axis=0)
        yield Figure(name, "bias as tuned", tuned)
        yield Figure(name, "bias of expected", expected)


def figures(repeats) -> Iterator[Figure]:
    for part in (bent_scores, sound_scores, cheapest_actions, label_thresholds):
        yield from part(repeats)
