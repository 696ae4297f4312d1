"""What an evaluation says of entities: micro F1, the weakest type and the kinds of error."""

import numpy as np

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.entities import Entities
from acierto._messages import Language, message
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.document import Table


def entity_verdict(
    assessment: Assessment, model: Entities, weakest: int, language: Language
) -> list[str]:
    counts, errors = model.by_label.map(np.sum), model.errors
    kind = "none_true" if not counts.support else "found" if counts.flagged else "none_marked"
    f1, amounts = assessment.metrics["f1_micro"].value, words.amounts(counts, language)
    sizes = {"hits": float(counts.tp), "entities": float(counts.support)}
    sentences = [language.say(f"entities.{kind}", f1=f1, **sizes, **amounts)]
    of_types = assessment.classes["f1"].value
    if of_types[weakest] < np.nanmax(of_types, initial=0):
        label, f1 = model.labels[weakest], float(of_types[weakest])
        sentences.append(language.say("entities.weakest", label=label, f1=f1, types=len(of_types)))
    if most := max(errors.values()):
        kinds = [message(f"entities.is.{kind}") for kind, n in errors.items() if n == most]
        sizes_of_errors = (words.amount(n, language) for n in (most, sum(errors.values())))
        shown = dict(zip(("most", "errors"), sizes_of_errors, strict=True))
        sentences.append(language.say("entities.commonest", kinds=kinds, tied=len(kinds), **shown))
    return sentences + words.weighting(model.counted, language)


def error_table(model: Entities, language: Language) -> Table | None:
    rows = [
        [
            Cell(language.say(f"entities.kind.{kind}")),
            cells.count(mass, language),
            Cell(language.say(f"entities.means.{kind}")),
        ]
        for kind, mass in sorted(model.errors.items(), key=lambda pair: -pair[1])
    ]
    header = [language.say("entities.error"), language.say("entities.rows"), ""]
    title = language.say("entities.kinds")
    return Table(header, rows, title, left=(0, 2)) if any(model.errors.values()) else None
