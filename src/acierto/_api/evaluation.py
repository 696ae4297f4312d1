"""The result of `evaluate`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from acierto._analysis.evaluate import tables
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.records import Estimate
from acierto._analysis.rules import class_spelt
from acierto._api.result import Result
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._messages import Language
from acierto._reading.options import metrics_of, one_of, speaking
from acierto._types import Array, Label

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts
    from acierto._report.document import Document

_OF_A_CLASS = re.compile(r"([^[]+)\[(.+)]")


class Evaluation(Result[Assessment]):
    """How good a model is. Printing it gives the report; indexing it gives any metric.

    >>> import acierto
    >>> result = acierto.evaluate(acierto.Tally.from_counts(tp=5, fp=10, fn=15, tn=70))
    >>> print(str(result).splitlines()[0])
    Accuracy (75%) flatters this model: always answering "0" would score 80%.
    >>> round(result["f1"].value, 3), result["jaccard"].value == 5 / 30
    (0.286, True)
    >>> result["recall[0]"] == 70 / 80, 100 * result["recall"]
    (True, 25.0)
    """

    def __getitem__(self, name: str) -> Estimate:
        if name in self._record.metrics:
            return self._record.metrics[name]
        with speaking(self._lang):
            model = self._record.model
            if not (of_class := _OF_A_CLASS.fullmatch(str(name))):
                return model.estimate(model.as_one_figure(find(str(name))))
            model.check(metric := find(of_class[1]))
            if not metric.of_one_class:
                raise refusal("errors.rule_not_per_class", rule=name, name=metric.name)
            return model.by_class(metric)[class_spelt(of_class[2], model.labels, name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._record.metrics)

    @property
    def metrics(self) -> Mapping[str, Estimate]:
        """The reported metrics, by name."""
        return MappingProxyType(dict(self._record.metrics))

    @property
    def passed(self) -> bool:
        """Whether every rule in `require` and `require_each` holds."""
        on_slices = all(gate.passed for gate in self._record.slice_gates)
        return on_slices and all(rule.passed for rule in self._record.requirements)

    @property
    def rows(self) -> int:
        """How many rows were judged."""
        return self._record.model.counted.rows

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the matrix."""
        return tuple(self._record.model.labels)

    @property
    def positive(self) -> Label:
        """The positive class; None unless there are two."""
        return self._record.model.positive_label

    @property
    def matrix(self) -> Array | None:
        """Truth in rows, predictions in columns. None for multilabel or over 1,000 classes."""
        return tables.matrix_of(self._record.model)

    @property
    def errors(self) -> dict[str, Any] | None:
        """With `errors=True`, the misclassified rows as named columns, the most confident first."""
        return self._record.error_rows

    def table(self, kind: str, *, metric: str | Sequence[str] | None = None) -> dict[str, Any]:
        """Named columns of equal length, which pandas and Polars take as they are.

        `kind` is "metrics", "classes", "slices", "thresholds", "reliability" or "deciles". `metric`
        adds more metrics.

        >>> import acierto
        >>> table = acierto.evaluate([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9]).table("thresholds")
        >>> table["threshold"].tolist(), table["recall"].tolist()
        ([0.9, 0.6, 0.3, 0.2], [0.5, 0.5, 1.0, 1.0])
        """
        with speaking(self._lang):
            one_of("kind", kind, tuple(tables.TABLES))
            if kind in ("thresholds", "reliability"):
                self._record.model.check_truth_is_known()
            return tables.TABLES[kind](self._record, metrics_of(metric, self._record.flat_prices))

    def _document(self, language: Language) -> "Document":
        from acierto._report.evaluate.document import evaluation_document

        return evaluation_document(self._record, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.evaluate.data import evaluation_data

        return evaluation_data(self._record, language)

    def _charts(self, language: Language) -> "Charts":
        from acierto._report.evaluate.charts import evaluation_charts

        return evaluation_charts(self._record, language)
