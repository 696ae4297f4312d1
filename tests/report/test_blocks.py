"""The document that every format lays out."""

import subprocess
import sys
from dataclasses import replace

import pytest

import acierto
from acierto._messages import Language
from acierto._report.cells import Cell
from acierto._report.charts.catalogue import Charts
from acierto._report.document import Table
from acierto._report.formats.markdown import as_markdown
from acierto._report.formats.text import as_text
from acierto._report.page import html_page, notebook_html


def document_of(result, lang="en"):
    return result._document(Language(lang))


def tables_of(result, lang="en"):
    return [block for block in document_of(result, lang) if isinstance(block, Table)]


def page(document):
    return html_page(document, Charts({}, ()))


@pytest.mark.parametrize("layout", [as_text, as_markdown, page, notebook_html])
@pytest.mark.parametrize("place", ["sections", "details"])
def test_a_new_section_appears_in_every_format(layout, place):
    document = document_of(acierto.evaluate([0, 1, 1], [0, 1, 0]))
    table = Table(["Decile", "Lift"], [[Cell("topmost"), Cell("4.625", 4.625, "figure")]], "Tenths")
    shown = layout(replace(document, **{place: [table]}))
    assert all(text in shown for text in ("Tenths", "Decile", "topmost", "4.625"))


def test_cells_keep_the_unrounded_number_in_any_language():
    clients = acierto.evaluate(counts={"tp": 5, "fp": 10, "fn": 15, "tn": 70})
    matrix, metrics = tables_of(clients, "es")
    assert [[cell.value for cell in row[1:]] for row in matrix.rows] == [[70, 10], [15, 5]]
    precision = metrics.rows[0]
    assert precision[1] == Cell("0,333", 5 / 15, "figure", fraction="5/15")
    assert precision[2].value == pytest.approx((0.1518, 0.5829), abs=1e-4)  # Wilson, 5 of 15


def test_cells_tell_counts_from_figures_and_money():
    decision = acierto.decide([0, 0, 1, 1], score=[0.1, 0.2, 0.8, 0.9], gain=10, cost=1)
    (plans,) = tables_of(decision)
    flagged, _, _, recall, profit = ((cell.kind, cell.value) for cell in plans.rows[0][2:])
    assert (flagged, recall, profit) == (("count", 2), ("figure", 1), ("money", 2 * 10 - 2))


def test_text_loads_neither_charts_nor_templates():
    code = (
        "import sys, acierto; truth, score = [0, 1], [0.2, 0.7]\n"
        "repr(acierto.evaluate(truth, score=score)), repr(acierto.decide(truth, score=score))\n"
        "repr(acierto.compare(truth, score={'a': score, 'b': score}))\n"
        "assert not {'matplotlib', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
