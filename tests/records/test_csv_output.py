import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driftvote.records.batch import Coded
from driftvote.records.csv_output import csv_output


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    with csv_output(tmp_path / "out.csv", ["=name"]) as append:
        append([["=1+1", "@cmd", "-x", "-1", "+1.5e3", -2, "plain"]])
    written = (tmp_path / "out.csv").read_text().split()
    assert written == ["'=name", "'=1+1", "'@cmd", "'-x", "-1", "+1.5e3", "-2", "plain"]


def test_a_failed_run_leaves_the_old_file(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), csv_output(tmp_path / "out.csv", ["a"]):
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@given(st.lists(st.tuples(st.floats(), st.none() | st.text('ab ,"\n\rå', min_size=1)), min_size=1))
def test_what_is_written_reads_back(tmp_path_factory, rows):
    path, (numbers, texts) = tmp_path_factory.mktemp("csv") / "out.csv", zip(*rows, strict=True)
    texts = [text and f"x{text}" for text in texts]
    with csv_output(path, ["a,b", "coded", "listed"]) as append:
        append([np.array(numbers), Coded.of(texts), texts])
    with path.open(newline="", encoding="utf-8") as file:
        header, *found = csv.reader(file)
    assert header == ["a,b", "coded", "listed"]
    np.testing.assert_equal([float(row[0] or "nan") for row in found], numbers)
    assert [row[1:] for row in found] == [[text or ""] * 2 for text in texts]
