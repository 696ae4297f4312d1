"""A file for each model, as one table with a column for each."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from acierto._errors import InputError, refusal
from acierto._output import split_sheet
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import is_missing, rough_label
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.join import Join, Pairing
from acierto._sources.files.part import Field, stored_labels, with_repairs
from acierto._sources.files.stack import Stack
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Models, Request, Table
from acierto._tally.schema import Columns, Outputs

AsTable = Callable[[Stack | Pairing], Table]
Owned = tuple[Stack, str]  # a file and one of its columns
ByLabel = Mapping[str, Owned]
_EXAMPLES = 5
_ANY_LABEL = "{}: *"


def hold_one_model_each(
    files: Sequence[Stack], models: Models, as_table: AsTable, *, are_paired: bool
) -> bool:
    """Whether each file is one model, and not a batch of rows with a column for every model."""
    if models.request.predicted + models.request.score:
        return max(len(models.request.predicted), len(models.request.score)) == 1
    for file in files:
        with suppress(InputError):
            # In files that are paired by an id, several scores are those of one model's classes.
            if models.find(as_table(file), models.request).predicted or not are_paired:
                return False
    return True


def label_columns(
    files: Sequence[Stack],
    truth_file: Stack | None,
    id: str | int | None,
    models: Models,
    as_table: AsTable,
    engine: DuckDBSession,
) -> dict[str, list[ByLabel]]:
    """Each model's truths, predictions and scores, if every file has a column for each label."""
    if models.request.predicted[1:] or models.request.score[1:]:  # each file holds every model
        return {}
    found: list[list[ByLabel]] = []
    for file in files:
        joined = truth_file and Join(file, truth_file, id, engine, "error", checked=True)
        if not (sides := models.by_label(as_table(joined or file), models.request)):
            return {}
        found.append(
            [{x: joined.owner(c) if joined else (file, c) for x, c in one.items()} for one in sides]
        )
    return dict(zip(_model_names(files), found, strict=True))


class ModelFiles(Pairing):
    """The files side by side. Its `request` names the columns of the truth and of the models."""

    def __init__(
        self,
        files: Sequence[Stack],
        truth_file: Stack | None,
        id: str | int | None,
        wanted: Models,
        as_table: AsTable,
        engine: DuckDBSession,
        options: ReadingOptions,
        by_label: Mapping[str, Sequence[ByLabel]],
    ) -> None:
        sides = [*files, *([truth_file] if truth_file else [])]
        super().__init__(
            sides,
            id,
            engine,
            truth_file=truth_file,
            missing=options.missing,
            within=options.ids_within,
        )
        self._as_table, self._resolve, request = as_table, wanted.resolve, wanted.request
        self._outputs_in = wanted.outputs
        self._new_labels = {rough_label(old): new for old, new in options.new_labels.items()}
        asked = Request(
            request.truth,
            request.predicted,
            request.score,
            needs_score=request.needs_score,
            multilabel=request.multilabel,
            hides_names=True,
        )
        if by_label:
            truth, shown = _ANY_LABEL.format("truth"), self._enter_labels(by_label)
        else:
            truth, shown = self._enter_columns(files, truth_file, asked)
        shown |= {*self._owners.values(), *zip(self.sides[1:], self._ids[1:], strict=False)}
        for side in self.sides:
            for column in side.columns:
                if (side, column) not in shown:
                    self._enter(side, column, column)
        joined = Columns(truth).with_models(self.outputs)
        self.request = replace(request, truth=truth, predicted=joined.predicted, score=joined.score)

    def _likely_alike(self) -> Sequence[tuple[Stack, str | None]]:
        truths = [next(filter(names.says_truth, side.columns), None) for side in self.sides]
        return (
            list(zip(self.sides, truths, strict=True)) if all(truths) else super()._likely_alike()
        )

    def _enter_labels(self, models: Mapping[str, Sequence[ByLabel]]) -> set[Owned]:
        """Each side's columns take a name that one pattern matches. Returns the truths' own."""

        def pattern(name: str, side: ByLabel) -> tuple[str, ...]:
            for label, (file, column) in side.items():
                self._enter(file, column, f"{name}: {label}")
            return (_ANY_LABEL.format(name),) if side else ()

        first, *others = truths = [truth for truth, *_ in models.values()]
        pattern("truth", first)
        self.outputs = tuple(
            Outputs(name, pattern(name, predicted), pattern(f"score ({name})", score))
            for name, (_, predicted, score) in models.items()
        )
        for label, owned in first.items():
            self._check_same_truths([owned, *(one[label] for one in others if label in one)])
        return {owned for truth in truths for owned in truth.values()}

    def _enter_columns(
        self, files: Sequence[Stack], truth_file: Stack | None, asked: Request
    ) -> tuple[str, set[Owned]]:
        """Returns the truth's name here, and its column in each file."""
        truths = self._find_truths(files, truth_file, asked)
        found = self._find_outputs(files, truths, asked)
        self.outputs = tuple(map(self._enter_model, _model_names(files), files, found))
        holder = next(iter(truths))
        truth = self._enter(holder, truths[holder], truths[holder])
        self._check_same_truths(list(truths.items()))
        return truth, set(truths.items())

    def _enter_model(self, name: str, file: Stack, own: Columns) -> Outputs:
        """A prediction, or a lone score, takes the model's name."""
        is_alone = not own.predicted and len(own.score) == 1
        predicted = (self._enter(file, column, name) for column in own.predicted)
        score = (self._enter(file, c, name if is_alone else f"{c} ({name})") for c in own.score)
        return Outputs(name, tuple(predicted), tuple(score), own.score)

    def _find_truths(
        self, files: Sequence[Stack], truth_file: Stack | None, request: Request
    ) -> dict[Stack, str]:
        """The truth's column in each file that has one. The first is the one to use."""
        truths, faults = {}, []
        if truth_file is not None:
            joined = self._with_truth(files[0], truth_file)
            truths[truth_file] = joined.owner(self._resolve(self._as_table(joined), request).truth)[
                1
            ]
        for file in files:
            try:
                column = self._resolve(self._as_table(file), request).truth
            except InputError as fault:
                faults.append(fault)
                continue
            # Beside a truth file, a column such as `label` is more likely the prediction.
            if truth_file is None or names.rules_out_prediction(column):
                truths[file] = column
        if not truths:
            raise faults[0]
        if request.truth is None and any(map(names.says_truth, truths.values())):
            # A file without the truth may have offered any column of 0 and 1 in its place.
            return {f: c for f, c in truths.items() if f is truth_file or names.hints_truth(c)}
        return truths

    def _find_outputs(
        self, files: Sequence[Stack], truths: dict[Stack, str], request: Request
    ) -> list[Columns]:
        holder, found = next(iter(truths)), []
        for file in files:
            if file in truths:
                table, truth = self._as_table(file), truths[file]
            else:
                table, truth = self._as_table(self._with_truth(file, holder)), truths[holder]
            found.append(self._outputs_in(table, replace(request, truth=truth)))
        return found

    def _with_truth(self, file: Stack, truth: Stack) -> Join:
        return Join(file, truth, self._id, self._engine, "error", checked=True)

    def _check_same_truths(self, truths: Sequence[Owned]) -> None:
        first, *others = distinct = list(dict.fromkeys(truths))
        if set(distinct) <= set(self._known_alike):
            return
        if others and not with_repairs(
            lambda: self._match_exactly(distinct), self.parts, self.name
        ):
            for other in others:
                self._check_same_truth(first, other)

    def _check_same_truth(self, one: tuple[Stack, str], other: tuple[Stack, str]) -> None:
        """Spellings may differ, as 1 and 1.0 do, so each pair of them is judged here."""
        place = (self.sides[0], Field(self._ids[0], "id")) if self._ids else None
        cells = [(side, Field(column)) for side, column in (one, other)]
        rows = self._select([*cells, *([place] if place else [])])
        where = "f2" if place else "row_number() OVER ()"
        query = (
            f"SELECT f0, f1, count(*), min(place, {_EXAMPLES}) FROM"
            f" (SELECT f0, f1, {where} AS place FROM ({rows}))"
            " WHERE f0::VARCHAR IS DISTINCT FROM f1::VARCHAR GROUP BY ALL"
        )
        pairs = with_repairs(lambda: self._engine.rows(query, self.name), self.parts, self.name)
        differing = [p for p in pairs if self._class_of(p[0], *one) != self._class_of(p[1], *other)]
        if differing:
            raise refusal(
                "files.truths_differ" if place else "files.truths_differ_by_position",
                source=one[0].name,
                other=other[0].name,
                count=sum(rows for _, _, rows, _ in differing),
                places=sorted(at for *_, places in differing for at in places)[:_EXAMPLES],
            )

    def _class_of(self, cell: object, side: Stack, column: str) -> str | None:
        [label] = stored_labels([cell], side.kind(column))
        label = self._new_labels.get(rough_label(label), label)
        return None if is_missing(label) else rough_label(label)


def _model_names(files: Sequence[Stack]) -> list[str]:
    """The shortest that tell the files apart: old, or v1 for v1/scores.csv, or the whole path."""
    paths = [PurePath(file.paths[0]) for file in files]
    stems = [re.sub(r"\.[a-z]+(\.(gz|bz2|xz|zip))?$", "", path.name, flags=re.I) for path in paths]
    sheets = [split_sheet(file.paths[0])[1] or "" for file in files]
    for found in (sheets, stems, [path.parent.name for path in paths], list(map(str, paths))):
        if all(found) and len(set(found)) == len(found):
            return ["stdin" if name == "-" else name for name in found]
    raise refusal("files.model_twice", source=next(str(p) for p in paths if paths.count(p) > 1))
