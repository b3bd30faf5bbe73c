import csv
import io
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import icepool
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pytest
from nbclient import NotebookClient
from pypdf import PdfReader
from scipy import stats

import stopping as st

ROLLS = [3, 1, 3, 6]


@pytest.mark.parametrize("kind", [list, iter, np.array, pd.Series, pl.Series])
def test_samples_of_any_kind_give_the_same_odds(kind):
    assert st.Distribution.from_samples(kind(ROLLS)) == st.Distribution({1: 1, 3: 2, 6: 1})


@pytest.mark.parametrize(
    "samples",
    [[1, None], np.array([1, np.nan]), pd.Series([1, None], dtype="Int64"), pl.Series([1, None])],
)
def test_a_missing_sample_is_not_dropped(samples):
    with pytest.raises(st.InputError, match="Sample 1 is missing"):
        st.Distribution.from_samples(samples)


def test_icepool_and_scipy_go_in_and_come_out():
    stat = st.dice("4d6kh3")
    assert st.Distribution.from_icepool(icepool.d6.highest(4, 3)) == stat
    assert st.Distribution.from_scipy(stats.binom(10, 0.3)).var() == pytest.approx(2.1)
    assert stat.to_scipy().mean() == pytest.approx(15869 / 1296)
    assert np.dot(*stat.to_numpy()) == pytest.approx(15869 / 1296)


def test_numpy_scalars_mean_what_python_numbers_do():
    die = st.Distribution({np.int64(face): np.uint8(1) for face in range(1, 7)})
    plan = st.solve(st.Reroll(die, cost=np.float32(0.1), rolls=np.int16(3), recall=np.True_))
    assert plan.value == st.solve(st.Reroll(st.dice("d6"), cost=0.1, rolls=3, recall=True)).value
    assert plan.action(np.float64(6), np.int64(1)) == "keep"
    assert (np.int64(2) * die + np.float64(0.5)).mean() == Fraction(15, 2)
    assert st.streak(np.float64(0.5), np.int64(2), np.int64(2)).chance == Fraction(1, 4)


def test_tables_go_to_pandas(puzzle):
    frame = st.compare(puzzle, ["optimal", "naive"]).to_pandas().set_index("name")
    assert frame.loc["naive", "mean"] == pytest.approx(78.188937)
    hands = st.solve(st.Hold("2d6", sum, rolls=2)).to_pandas()
    assert (hands.visits.sum(), hands.worth @ hands.visits) == pytest.approx((1, 8.5))


def test_text_never_becomes_a_formula_in_a_csv():
    words = st.Distribution(dict.fromkeys(["=1+1", "@a", " -b", "+c", "\t=d"], 1), name="=name")
    rows = list(csv.reader(io.StringIO(st.dist(words).to_csv())))[1:]
    assert [cell[0] for row in rows for cell in row[:2]] == ["'"] * 10
    assert ",-1," in st.dist(st.dice("dF")).to_csv()


def test_the_optional_libraries_are_never_imported():
    code = (
        "import sys, stopping as st; st.solve(st.Reroll(st.Distribution.from_samples([1, 2])));"
        "[getattr(st, name) for name in [*st.__all__, 'results']];"
        "print({'pandas', 'polars', 'icepool', 'matplotlib', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_results_show_as_tables_and_charts_in_a_notebook():
    sources = [
        "import stopping as st; problem = st.Reroll(st.dice('d6'), cost=1); problem.scores",
        "st.compare(problem)",
        "st.solve(problem)",
        "st.Distribution({'<script>': 1, 'b': 1})",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    cells = NotebookClient(notebook, timeout=120).execute().cells
    odds, table, plan, words = (cell.outputs[-1].data["text/html"] for cell in cells)
    assert all("<table>" in html and "<img" in html for html in (odds, table))
    assert "Keep 3 or more" in plan
    assert "&lt;script&gt;" in words


def test_the_manuals_notebook_ends_in_a_brief_report(tmp_path):
    root = Path(__file__).parents[1]
    shutil.copytree(root / "reports", tmp_path / "reports")
    (tmp_path / "docs").mkdir()
    notebook = nbformat.read(root / "docs" / "selling.ipynb", as_version=4)
    cells = NotebookClient(notebook, timeout=120).execute(cwd=str(tmp_path / "docs")).cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert {output.output_type for output in outputs} <= {"execute_result", "display_data"}
    (page,) = PdfReader(tmp_path / "docs" / "sale.pdf").pages
    assert "Accept the first offer" in outputs[-1].data["text/plain"]
    assert "Current" in page.extract_text()
