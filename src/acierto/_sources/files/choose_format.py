"""From the paths that the user gave to one table."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from acierto._errors import InputError, refusal
from acierto._output import PathLike, split_sheet
from acierto._sources.columns.column_names import fold
from acierto._sources.files import local_copy
from acierto._sources.files.conll import ConllPart, tag_columns
from acierto._sources.files.duckdb_session import DuckDBSession, start_engine
from acierto._sources.files.file_table import FileTable
from acierto._sources.files.folders import Partition, is_named_parquet, walk_files, walk_parts
from acierto._sources.files.join import Join
from acierto._sources.files.json_file import JsonPart
from acierto._sources.files.model_files import ModelFiles, hold_one_model_each, label_columns
from acierto._sources.files.parquet import ParquetPart
from acierto._sources.files.part import Part
from acierto._sources.files.stack import Stack
from acierto._sources.files.text.text_part import TextPart
from acierto._sources.files.watched import Watched
from acierto._sources.location import Progress
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Models

_TABLE_NAME = re.compile(r"\.(csv|tsv|jsonl|ndjson|xls[xmb]?|ods)(\.(gz|bz2|xz|zip))?$", re.I)
_TABLE_OR_NOTES_NAME = re.compile(r"\.(json|txt)(\.(gz|bz2|xz|zip))?$", re.I)


@contextmanager
def open_files(
    paths: Sequence[PathLike],
    *,
    sheet: str | None = None,
    truth_file: PathLike | None = None,
    id: str | int | None = None,
    progress: Progress | None = None,
    options: ReadingOptions | None = None,
    models: Models | None = None,
    names: Mapping[str, str] = {},
) -> Iterator[FileTable]:
    """The files as one table, which lasts as long as the block.

    With a request for `models`, each file may hold one of them. `names` are what to call the
    files that stand in for frames.
    """
    options = options or ReadingOptions()
    given = [os.fspath(path) for path in paths]
    truth = [] if truth_file is None else [os.fspath(truth_file)]
    if len(given) < 2:
        models = None
    if id is not None and not (truth or models):
        raise refusal("files.id_alone")
    if (given + truth).count("-") > 1:
        raise refusal("files.stdin_twice")
    with start_engine(progress) as engine, Watched() as files:
        opener = _Opener(engine, files, sheet, options, names)
        each = [opener.stack(path, goes_on=not models) for path in given]
        parts = [part for one in each for part in one.parts]
        more = f" (+{len(given) - 1})" if given[1:] else ""
        stack = Stack(parts, each[0].name + more, given)
        truths = opener.stack(truth[0]) if truth else None
        for side in filter(None, (stack, truths)):
            opener.check_nothing_is_left_out(side)
        if sheet is not None and not opener.used_sheet_option:
            is_named = any(split_sheet(path)[1] for path in given + truth)
            raise refusal(
                "files.sheet_twice" if is_named else "files.sheet_alone", source=stack.name
            )
        as_table = partial(FileTable, files=files, engine=engine)
        are_paired = id is not None and truths is None
        by_label = label_columns(each, truths, id, models, as_table, engine) if models else {}
        if models and (
            by_label or hold_one_model_each(each, models, as_table, are_paired=are_paired)
        ):
            yield as_table(
                ModelFiles(each, truths, id, models, as_table, engine, options, by_label)
            )
        elif truths is not None:
            yield as_table(
                Join(stack, truths, id, engine, options.missing, within=options.ids_within)
            )
        elif id is not None:
            raise refusal("files.id_alone")
        else:
            yield as_table(stack)


class _Opener:
    def __init__(
        self,
        engine: DuckDBSession,
        files: Watched,
        sheet: str | None,
        options: ReadingOptions,
        names: Mapping[str, str],
    ) -> None:
        self._engine = engine
        self._sheet = sheet
        self._sets, self._encoding = bool(options.multilabel), options.encoding
        self._scheme, self._files = options.scheme, files
        self._names = names
        self._last_document = -1
        self.used_sheet_option = False

    def stack(self, path: str, *, goes_on: bool = False) -> Stack:
        """`goes_on` if its rows follow those of the last, and are not to be paired with them."""
        self._last_document = self._last_document if goes_on else -1
        book, own = split_sheet(path)
        parts = [self._watch_and_open(*file, own or self._sheet) for file in _files_at(book)]
        return Stack(
            parts, path if os.path.isdir(path) else parts[0].name, [self._names.get(path, path)]
        )

    def check_nothing_is_left_out(self, stack: Stack) -> None:
        """Refuse a folder that holds, beside its parts, a table that nothing reads."""
        for folder in (path for path in stack.paths if path != "-" and os.path.isdir(path)):
            read = set(map(os.path.realpath, self._files.paths))
            others = (path for path, _ in walk_files(folder) if os.path.realpath(path) not in read)
            if tables := [path for path in others if self._may_hold_rows(path, stack)]:
                raise refusal("files.folder_leaves_out", source=folder, names=tables)

    def _may_hold_rows(self, path: str, stack: Stack) -> bool:
        if not os.path.getsize(path):
            return False
        if _TABLE_OR_NOTES_NAME.search(path):
            with suppress(InputError):
                own = self._open(path, {}, None)
                shared = {*map(fold, own.columns)} & {*map(fold, stack.columns)}
                return len(shared) >= min(2, len(stack.columns))
        return _TABLE_NAME.search(path) is not None

    def _watch_and_open(self, path: str, partition: Partition, sheet: str | None) -> Part:
        if path != "-":
            self._files.add(path)
        return self._open(path, partition, sheet)

    def _open(self, path: str, partition: Partition, sheet: str | None) -> Part:
        source = local_copy.prepare(path, self._engine, self._encoding)
        source = replace(source, name=self._names.get(path, source.name))
        if source.format == "workbook":
            from acierto._sources.files.workbook import SheetPart

            self.used_sheet_option |= sheet == self._sheet
            return SheetPart(source, self._engine, sheet, sets=self._sets)
        if source.format == "parquet":
            return ParquetPart(source, self._engine, partition)
        if is_named_parquet(path):
            raise refusal("files.damaged_parquet", source=path)
        if source.format == "json":
            return JsonPart(source, self._engine)
        if tags := tag_columns(source):
            part = ConllPart(source, self._engine, self._scheme, tags, self._last_document)
            self._last_document = part.last_document
            return part
        return TextPart(source, self._engine, sets=self._sets)


def _files_at(path: str) -> list[tuple[str, Partition]]:
    if path == "-" or not os.path.isdir(path):
        return [(path, {})]
    if parts := walk_parts(path):
        return parts
    raise refusal("files.folder", source=path)
