"""A comparison as a document."""

from acierto._analysis.compare.contest import Contest
from acierto._measures.wording import in_words_of
from acierto._messages import Language
from acierto._report import words
from acierto._report.compare import verdict
from acierto._report.compare.differences import changes_section, gate_line, with_only
from acierto._report.compare.ranking import ranking_section
from acierto._report.compare.readers import agreement_table
from acierto._report.document import Detailed, Document, Folded, Section


def comparison_document(contest: Contest, language: Language) -> Document:
    language = in_words_of(contest.asked, language)
    models, sample = contest.differences, contest.sample
    remarks = [language.say("compare.holm", models=len(models))] if len(models) > 1 else []
    if contest.dropped_unevenly:
        remarks.append(language.say("compare.either_way"))
    readers = agreement_table(contest, language)
    return Document(
        kind="comparison",
        sample=sample,
        language=language,
        conclusion=verdict.conclusion(contest, language),
        page_conclusion=lambda: verdict.headed_by_counts(contest, language),
        requirements=[gate_line(gate, language) for gate in contest.gates],
        sections=[*_sections(contest, language), *([Folded(readers)] if readers else [])],
        findings=words.finding_lines(contest.findings, language),
        footer=words.footer(sample, language),
        remarks=remarks,
        methods=[
            *(one.method for own in models.values() for one in own.values()),
            *(place.estimate.method for place in contest.ranking.places),
        ],
    )


def _sections(contest: Contest, language: Language) -> list[Section]:
    """One table holds all the models: metric by metric if they are two, or else in their order."""
    ranking = ranking_section(contest, language)
    each = [_model_section(contest, model, language) for model in contest.differences]
    if len(each) > 1:
        return [ranking, *map(Folded, each)]
    (model,) = contest.differences
    spreads = ranking if contest.sample.runs else Folded(ranking)
    told = verdict.told_metrics(contest, model)
    return [with_only(each[0], [name in told for name in contest.shown(model)]), spreads]


def _model_section(contest: Contest, model: str, language: Language) -> Detailed:
    names = (contest.reference, model)
    heading = language.say("charts.differences.of_one", model=model, reference=contest.reference)
    return changes_section(contest.shown(model), names, heading, contest.sample.sampling, language)
