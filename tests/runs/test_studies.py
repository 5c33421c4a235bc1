import numpy as np
import pytest
from scipy import stats

from driftvote.models.specs import parse_models
from driftvote.runs.studies import plans
from driftvote.runs.studies.statistics import rank


def test_friedman_and_shaffer():
    scores = np.random.default_rng(0).normal(size=(12, 4)) + np.array([0, 0.5, 1, 3])
    ranking = rank(scores)
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    gaps = np.sort([abs(ranking.mean_ranks[a] - ranking.mean_ranks[b]) for a, b in ranking.pair_p])
    plain = 2 * stats.norm.sf(gaps[::-1] / np.sqrt(4 * 5 / (6 * 12)))
    expected = np.maximum.accumulate(plain * [6, 3, 3, 3, 2, 1]).clip(0, 1)
    np.testing.assert_allclose(sorted(ranking.pair_p.values()), expected)


@pytest.mark.parametrize("study", ["abstaining", "noise", "ddcw"])
def test_a_study_runs_goes_on_after_a_stop_and_names_what_it_lacked(
    study, run, tmp_path, monkeypatch
):
    whole = plans.plan_of(study, quick=False)
    parse_models([entry.spec for entry in whole.entries], [], seed=1)
    entries = [
        e
        for e in whole.entries
        if e.level <= 200 and e.group in ("chunks", "online-bagging of mlp")
    ][:6]
    small = whole._replace(streams=["sea-sudden"], entries=entries, rows=500)
    monkeypatch.setattr(plans, "plan_of", lambda *_: small)
    assert run("generate stagger --rows 400 --out electricity.csv")[0] == 0
    code, _, err = run(f"study {study} --data .")
    assert (code, "covertype (the UCI" in err, "electricity (" in err) == (0, True, False)
    table = tmp_path / "studies" / f"{study}.csv"
    before = table.read_text()
    table.write_text(before[:-30])
    assert f"of which {2 * len(entries) - 1} are done" in run(f"study {study} --data .")[2]
    assert table.read_text().splitlines()[:-1] == before.splitlines()[:-1]
    assert table.read_text().count("\n") == before.count("\n")
    assert "Friedman" in (tmp_path / "studies" / f"{study}.html").read_text()
