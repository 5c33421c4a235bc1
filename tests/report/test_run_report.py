import json
import os
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from driftvote.report.history import MOST_POINTS, Series


class Shown(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text.strip())


@pytest.fixture
def page(run, tmp_path):
    numbers = np.random.default_rng(0).random(5000)
    rows = [f"{x},{'<b>x</b>' if x > 0.9 else 'plain'}" for x in numbers]
    (tmp_path / "a.csv").write_text("\n".join(["_<i>$a$</i>,y", *rows]))
    models = "--model auto:positive=<b>x</b>,max_error=0.001 --model ddcw:vote=dynamic"
    assert run(f"evaluate a.csv {models} --metrics m.jsonl.gz")[0] == 0
    assert run("report m.jsonl.gz")[0] == 0
    return tmp_path / "report.html"


def test_a_browser_shows_every_chart_and_users_names_as_text(page, tmp_path):
    browser = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if browser is None:
        pytest.skip("Chromium is not on PATH")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--dump-dom"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    dom = subprocess.run(
        [browser, *flags, page.as_uri()], capture_output=True, text=True, timeout=120
    )
    shown = Shown(dom.stdout)
    assert {"svg", "table"} <= shown.tags
    assert not {"b", "i", "script", "img", "link"} & shown.tags
    titles = {"Accuracy in windows", "Threshold and abstention", "Feature importance", "diversity"}
    assert {"<b>x</b>", "_<i>$a$</i>", "PR-AUC", "Trust in each part", *titles} <= set(shown.texts)


def test_a_wrong_file_is_named(run, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n")
    assert "line 1 is no metric" in run("report a.csv")[2]


def test_a_long_series_keeps_its_shape_in_few_points():
    series = Series()
    for window in range(10_000):
        series.add(window, window / 10)
    records, values = series.points(partitions=2)
    assert MOST_POINTS / 2 <= len(values) <= MOST_POINTS
    np.testing.assert_allclose(values, (records / 2000 - 1) / 10)


def test_the_summary_agrees_with_the_predictions_and_says_when_a_baseline_wins(run, tmp_path):
    line = "evaluate sea-sudden --rows 20000 --imbalance 0.05 --set positive=1 --set max_error=0.03"
    found = json.loads(run(f"{line} --json --predictions p.csv --probabilities")[1])
    rows = pd.read_csv(tmp_path / "p.csv")
    answered = rows[~rows.abstained]
    assert found["pr_auc"] == pytest.approx(
        average_precision_score(rows.label, rows.score), abs=0.01
    )
    assert found["coverage"] == len(answered) / 20_000
    assert found["answered_accuracy"] == (answered.prediction == answered.label).mean()
    assert json.loads(rows.probabilities.iloc[-1])["1"] == pytest.approx(
        rows.score.iloc[-1], abs=1e-6
    )
    (tmp_path / "runs.csv").write_text("x,y\n" + ("1,a\n" * 50 + "1,b\n" * 50) * 9)
    assert "repeating the last label." in run("evaluate runs.csv --model hoeffding-tree")[2]
