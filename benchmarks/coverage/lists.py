"""Whether the range that `apply` gives holds what its list then achieves, on synthetic rows."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import acierto
from benchmarks.coverage.decisions import clients
from benchmarks.harness import Figure

_COST = 8
_COSTS = {False: {"pass": 0, "stop": 3, "review": 1}, True: {"pass": 9, "stop": 0, "review": 1}}
_LABELS = {"a": -1.0, "b": -2.0, "c": -3.0}  # the mean log odds of each
_LISTS = 2  # for each decision


class Scenario(NamedTuple):
    name: str
    old: int
    new: int
    goal: str = "profit"
    spread: float = 0.0  # of the log of each client's value; 0 is one price for all
    budget: int | None = None
    size: int = 1  # of a cluster
    scale: str = "probability"


SCENARIOS = (
    Scenario("one price", 2000, 1000),
    Scenario("one price, 200 old rows", 200, 2000),
    Scenario("one price, a small budget", 2000, 2000, budget=25),
    Scenario("one price, bent scores", 2000, 1000, scale="bent"),
    Scenario("one price, logits and a budget", 2000, 1000, budget=100, scale="logit"),
    Scenario("a value for each row", 2000, 1000, spread=1.0),
    Scenario("values, 300 old rows", 300, 1000, spread=1.0),
    Scenario("values, bent scores and a budget", 2000, 1000, spread=1.0, budget=100, scale="bent"),
    Scenario("values in clusters of 10", 2000, 1000, spread=1.0, size=10),
    Scenario("F1", 300, 2000, goal="f1"),
    Scenario("F1, 2,000 old rows", 2000, 500, goal="f1"),
    Scenario("the cheapest action", 1000, 300, goal="cost", scale="bent"),
    Scenario("a threshold for each label", 600, 300, goal="f1_macro"),
    Scenario("accepted answers", 1000, 1000, goal="accuracy"),
)


def coverage(scenario: Scenario, decisions: int) -> tuple[float, float]:
    """The share of ranges that held, and the share of lists that were said to have shifted."""
    generator, held, shifted = np.random.default_rng(0), [], []

    def drawn(rows):
        if scenario.goal == "f1_macro":
            labels = {name: clients(rows, generator, centre=at) for name, at in _LABELS.items()}
            truths = {f"true_{name}": own[0] * 1 for name, own in labels.items()}
            return truths | {f"prob_{name}": own[1] for name, own in labels.items()}
        truth, chance, value, cluster = clients(
            rows, generator, size=scenario.size, spread=scenario.spread
        )
        scales = {"bent": chance**0.5, "logit": np.log(chance / (1 - chance))}
        table = {"truth": truth, "score": scales.get(scenario.scale, chance), "value": value}
        return table if cluster is None else table | {"family": cluster}

    options = {
        "profit": {"gain": "value" if scenario.spread else float(np.exp(4)), "cost": _COST},
        "f1": {},
        "f1_macro": {"maximize": "f1_macro"},
        "cost": {"costs": _COSTS},
        "accuracy": {"accept": "accuracy>=0.88"},
    }[scenario.goal] | {"cluster": "family" if scenario.size > 1 else None}
    for _ in range(decisions):
        policy = acierto.decide(data=drawn(scenario.old), **options).policy
        for _ in range(_LISTS if policy else 0):
            new = drawn(scenario.new)
            listed = acierto.apply(policy, new, selected=os.devnull, budget=scenario.budget)
            shifted.append(any(one.code == "scores_shifted" for one in listed.findings))
            if listed.selected:
                achieved = _achieved(scenario, policy, new, listed.selected)
                held.append(listed.expected.low - 1e-9 <= achieved <= listed.expected.high + 1e-9)
    return np.mean(held), np.mean(shifted)


def _achieved(scenario, policy, new, selected):
    if scenario.goal == "f1_macro":
        return acierto.evaluate(data=new, policy=policy)["f1_macro"].value
    truth, score, value = new["truth"], new["score"], new["value"]
    if scenario.goal == "accuracy":
        return np.mean(((score >= 0.5) == truth)[policy.predict(score)])
    if scenario.goal == "cost":
        taken = zip(truth.tolist(), policy.predict(score), strict=True)
        return np.mean([_COSTS[outcome][action] for outcome, action in taken])
    rank = policy.probability(score) * value if scenario.spread else score
    called = np.argsort(-rank, kind="stable")[:selected]
    if scenario.goal == "f1":
        return 2 * truth[called].sum() / (selected + truth.sum())
    return np.sum(truth[called] * value[called] - _COST)


def figures(repeats: int) -> Iterator[Figure]:
    held, shifted = np.array([coverage(one, repeats // _LISTS) for one in SCENARIOS]).T
    work = f"The range of a list, in {len(SCENARIOS)} scenarios"
    yield Figure(work, "worst coverage", held.min(), 0.88)
    yield Figure(work, "mean coverage", held.mean(), 0.94)
    yield Figure(
        "A list of rows like the old", "worst share called shifted", shifted.max(), None, 0.06
    )
