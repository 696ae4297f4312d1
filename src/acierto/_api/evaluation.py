"""The result of `evaluate`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from acierto._analysis.evaluate import tables
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.records import Estimate
from acierto._api.options import one_of, several, speaking
from acierto._api.result import Result
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._messages import Language
from acierto._types import Array, Label

if TYPE_CHECKING:
    from acierto._report.document import Document


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Result):
    """How good a model is. Printing it gives the report; indexing it gives any metric.

    >>> import acierto
    >>> result = acierto.evaluate(acierto.Tally.from_counts(tp=5, fp=10, fn=15, tn=70))
    >>> print(str(result).splitlines()[0])
    Accuracy (75%) flatters this model: always answering "0" would score 80%.
    >>> round(result["f1"].value, 3), result["jaccard"].value == 5 / 30
    (0.286, True)
    """

    _assessment: Assessment
    _lang: str | None

    def __getitem__(self, name: str) -> Estimate:
        if name in self._assessment.metrics:
            return self._assessment.metrics[name]
        with speaking(self._lang):
            subject, metric = self._assessment.subject, find(str(name))
            subject.check(metric)
            if metric.of_one_class and subject.positive_index is None:
                raise refusal("errors.metric_needs_class", name=metric.name, label=self.labels[0])
            return subject.estimate(metric)

    def __iter__(self) -> Iterator[str]:
        return iter(self._assessment.metrics)

    @property
    def metrics(self) -> Mapping[str, Estimate]:
        """The reported metrics, by name."""
        return MappingProxyType(dict(self._assessment.metrics))

    @property
    def passed(self) -> bool:
        """Whether every rule in `require` holds."""
        return all(requirement.passed for requirement in self._assessment.requirements)

    @property
    def rows(self) -> int:
        """How many rows were judged."""
        return self._assessment.subject.counted.rows

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the matrix."""
        return tuple(self._assessment.subject.labels)

    @property
    def positive(self) -> Label:
        """The positive class; None unless there are two."""
        return self._assessment.subject.positive_label

    @property
    def matrix(self) -> Array | None:
        """Truth in rows, predictions in columns. None for multilabel or over 1,000 classes."""
        return tables.matrix_of(self._assessment.subject)

    def table(self, kind: str, *, metric: str | Sequence[str] | None = None) -> dict[str, Any]:
        """Named columns of equal length, which pandas and Polars take as they are.

        `kind` is "classes", "slices", "thresholds" or "reliability". `metric` adds columns.

        >>> import acierto
        >>> table = acierto.evaluate([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9]).table("thresholds")
        >>> table["threshold"].tolist(), table["recall"].tolist()
        ([0.9, 0.6, 0.3, 0.2], [0.5, 0.5, 1.0, 1.0])
        """
        with speaking(self._lang):
            one_of("kind", kind, tuple(tables.TABLES))
            return tables.TABLES[kind](self._assessment, [find(str(n)) for n in several(metric)])

    @property
    def _record(self) -> Assessment:
        return self._assessment

    @property
    def _inputs(self) -> Sequence[str]:
        return self._assessment.subject.counted.provenance.paths

    def _document(self, language: Language) -> "Document":
        from acierto._report.evaluate.evaluation import evaluation_document

        return evaluation_document(self._assessment, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.data import evaluation_data

        return evaluation_data(self._assessment, language)
