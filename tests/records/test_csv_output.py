import pytest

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
