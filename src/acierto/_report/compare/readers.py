"""How far the readers agree with each other."""

import math
from collections.abc import Sequence

from acierto._analysis.compare.contest import Contest
from acierto._analysis.compare.readers import ReaderAgreement
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.document import Table


def agreement_sentences(pairs: Sequence[ReaderAgreement], language: Language) -> list[str]:
    if not (pairs := [pair for pair in pairs if not math.isnan(pair.kappa.value)]):
        return []
    least, most = (pick(pair.kappa.value for pair in pairs) for pick in (min, max))
    if pairs[1:]:
        return [language.say("compare.readers.several", least=least, most=most)]
    (pair,) = pairs
    return [
        language.say(
            "compare.readers.two", models=pair.models, share=pair.agreement.value, kappa=least
        )
    ]


def agreement_table(contest: Contest, language: Language) -> Table | None:
    rows = [
        [
            cells.label(language, *pair.models),
            cells.figure("accuracy", pair.agreement.value, language),
            cells.interval("accuracy", pair.agreement, language),
            cells.figure("kappa", pair.kappa.value, language),
            cells.interval("kappa", pair.kappa, language),
        ]
        for pair in contest.agreement
    ]
    interval = words.interval_heading(contest.sample.sampling, language)
    same, kappa = language.say("compare.readers.same"), words.metric_name("kappa", language)
    header, title = ["", same, interval, kappa, interval], language.say("compare.readers.title")
    return Table(header, rows, title) if rows else None
