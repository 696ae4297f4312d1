"""What is said of rows that are judged under a policy."""

from collections.abc import Iterator

from acierto._analysis.model.base import Sample
from acierto._messages import Language


def policy_sentences(sample: Sample, language: Language) -> Iterator[str]:
    if (decided := sample.counted.provenance.decided) is None:
        return
    if decided.left_to_people is not None:
        yield language.say("policy.accepts", **acceptance_of(sample))
    if decided.has_budget:
        yield language.say("policy.budget")
    if decided.is_recalibrated:
        yield language.say("policy.recalibrated")


def acceptance_of(sample: Sample) -> dict[str, float]:
    decided, accepted = sample.counted.provenance.decided, sample.counted.rows
    rows = accepted + ((decided and decided.left_to_people) or 0)
    return {"accepted": accepted, "rows": rows, "share": accepted / rows}
