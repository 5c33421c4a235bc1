import csv
import json
import subprocess
import sys
from statistics import fmean, stdev

import numpy as np
import pytest

from driftgen import STREAMS
from driftvote.config.pipeline import load_pipeline
from driftvote.models.catalogue import MODELS


def objects(run, line):
    code, out, err = run(f"{line} --json")
    assert code == 0, err
    return [json.loads(each) for each in out.splitlines()]


def test_json_has_one_object_a_model_and_settings_go_where_they_fit(run):
    models = "--model naive-bayes --model online-bagging --model online-bagging:size=2,vote=static"
    found = objects(run, f"evaluate sea-sudden --rows 3000 {models} --set size=4")
    assert [each["settings"].get("size") for each in found] == [None, 4, 2]
    for each in found:
        assert each["rows"] == 3000
        assert 0 < each["kappa"] < each["macro_f1"] < each["accuracy"] < 1
        assert min(each["model_seconds"], each["model_bytes"]) > 0


@pytest.mark.parametrize("stream", ["rbf-blips", "led-fast"])
def test_a_generated_file_gives_the_streams_own_predictions(run, tmp_path, stream):
    flags = "--rows 9000 --noise 0.2 --seed 5"
    assert run(f"generate {stream} {flags} --out stream.csv.gz")[0] == 0
    [summary] = objects(run, f"evaluate {stream} {flags} --predictions direct.csv")
    objects(run, "evaluate stream.csv.gz --seed 5 --predictions read.csv")
    direct = (tmp_path / "direct.csv").read_text()
    assert direct == (tmp_path / "read.csv").read_text()
    rows = list(csv.DictReader(direct.splitlines()))
    assert sum(row["prediction"] == row["label"] for row in rows) / 9000 == summary["accuracy"]


def test_the_table_shows_the_baselines(run):
    _, out, _ = run("evaluate sea-sudden --rows 500")
    assert all(word in out for word in ("auto", "majority class", "repeat last"))


def test_the_lists_name_every_model_setting_and_stream(run):
    models, streams = run("evaluate --list")[1], run("generate --list")[1]
    assert all(f"\n{name} " in f"\n{models}" for name in (*MODELS, "beta", "detector"))
    assert all(f"\n{name} " in f"\n{streams}" for name in STREAMS)
    assert "changes at 25%, 50%, 75%" in streams


def test_seeds_give_the_mean_and_the_spread(run):
    line = "evaluate rbf --rows 2000 --model online-bagging"
    each = [objects(run, f"{line} --seed {seed}")[0]["accuracy"] for seed in (4, 5, 6)]
    [found] = objects(run, f"{line} --seed 4 --seeds 3")
    assert (found["accuracy"], found["spread"]["accuracy"]) == (fmean(each), stdev(each))
    assert "±" in run(f"{line} --seeds 2")[1]


def test_the_metrics_file_shows_size_diversity_and_importance_over_time(run, tmp_path):
    objects(run, "evaluate agrawal-abrupt --rows 40500 --model ddcw --metrics m.jsonl")
    metrics = list(map(json.loads, (tmp_path / "m.jsonl").read_text().splitlines()))
    vitals = [each["vitals"] for each in metrics if each["kind"] == "model"]
    assert sum(each["counts"]["rows"] for each in metrics if "counts" in each) == 40_500
    assert len({each["size"] for each in vitals}) > 1
    assert all(5 <= each["size"] <= 20 and 0 <= each["diversity"] <= 2 for each in vitals)
    assert vitals[8]["importance"]["age"] > 0.9  # the first function reads nothing else
    assert vitals[19]["importance"]["salary"] > 0.1


def test_outside_learners_run_beside_ours(run, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "mine.py").write_text(
        "from sklearn.linear_model import Perceptron\ndef make(seed): return Perceptron()"
    )
    outside = ["river.tree:HoeffdingTreeClassifier:grace_period=50", "mine:make"]
    models = " --model ".join(["naive-bayes", "sklearn.naive_bayes:GaussianNB", *outside])
    ours, same, river, mine = objects(run, f"evaluate waveform --rows 600 --model {models}")
    assert same["accuracy"] == pytest.approx(ours["accuracy"], abs=0.03)
    assert river["settings"]["arguments"] == {"grace_period": 50}
    assert min(river["accuracy"], mine["accuracy"]) > 0.6


def test_label_noise_and_imbalance_reach_the_stream(run, tmp_path):
    assert (
        run("generate sea-sudden --rows 8000 --label-noise 0 --imbalance 0.05 --out a.csv")[0] == 0
    )
    x1, x2, _, labels = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)[:2000].T
    assert np.array_equal(labels, x1 + x2 > 8)
    assert 0.03 < labels.mean() < 0.07


def test_a_delay_learns_each_row_so_many_rows_later(run, tmp_path):
    objects(run, "evaluate stagger --rows 9000 --delay 700 --model arf --predictions late.csv")
    found = [row["prediction"] for row in csv.DictReader((tmp_path / "late.csv").open())]
    x, y = map(np.concatenate, zip(*STREAMS["stagger"](9000, 1).batches(), strict=True))
    model, expected = MODELS["arf"]().declare(nominal=range(3)), []
    for row in range(9000):
        expected.append(model.predict_one(dict(enumerate(x[row]))))
        if row >= 700:
            model.learn_one(dict(enumerate(x[row - 700])), y[row - 700])
    assert found == ["" if each is None else str(each) for each in expected]


def test_init_writes_a_config_and_will_not_replace_one_unasked(run, tmp_path):
    line = "init led-fast --name digits --model naive-bayes --partitions 3"
    assert run(line)[0] == 0
    pipeline = load_pipeline(tmp_path / "pipeline.toml")
    assert (len(pipeline.schema.nominal), pipeline.partitions) == (7, 3)
    assert "--force" in run(line)[2]
    assert run(f"{line} --force")[0] == 0
    assert "the source itself" in run("init pipeline.toml --name p --force")[2]


def test_a_dash_is_standard_output(run, tmp_path):
    run("generate stagger --rows 50 --out a.csv")
    assert run("generate stagger --rows 50 --out -")[1] == (tmp_path / "a.csv").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evalute rbf", "evalute"),
        ("evaluate rbf --modle x", "--modle"),
        ("evaluate rbf --rows many", "--rows"),
        ("evaluate rbf --rows 0", "--rows"),
        ("evaluate rbf --noise 20", "--noise"),
        ("evaluate rbf --noise nan", "noise"),
        ("evaluate rbf --model naive-base", "Did you mean 'naive-bayes'"),
        ("evaluate rbf --set sise=3", "'sise'. Did you mean 'size'"),
        ("evaluate rbf --set size", "KEY=VALUE"),
        ("evaluate rbf --set size=big", "size"),
        ("evaluate rbf --model naive-bayes:size=3", "naive-bayes has no setting 'size'"),
        ("evaluate sea-suden", "Did you mean 'sea-sudden'"),
        ("evaluate absent.csv", "no file absent.csv"),
        ("evaluate a.csv --predictions a.csv", "the source itself"),
        ("evaluate", "SOURCE"),
        ("evaluate rbf --imbalance 1", "imbalance"),
        ("evaluate rbf --seeds 2 --predictions a.csv", "--seeds"),
        ("evaluate rbf --model absent:thing", "No module named 'absent'"),
        ("evaluate rbf --model sklearn.svm:SVC", "SVC cannot learn online"),
        ("init rbf --name x --model river.tree:HoeffdingTreeClassifier", "only in"),
        ("init --name x", "either a SOURCE or a --topic"),
        ("init --name x --topic t", "never guessed"),
        ("record --out x", "Name a TOPIC"),
        ("replay absent --to t", "absent is not a whole recording"),
        ("generate rbf", "--out"),
        ("init rbf --name x --broker nowhere", "HOST:PORT"),
        ("run absent.toml", "absent.toml cannot be read"),
        ("run absent.toml --role chef", "--role"),
    ],
)
def test_a_mistake_gets_one_line_and_a_failing_exit(run, line, message):
    code, out, err = run(line)
    complaints = [each for each in err.splitlines() if ": target " not in each]
    assert (code != 0, out, len(complaints)) == (True, "", 1)
    assert message in complaints[0]


@pytest.mark.parametrize(
    ("line", "package", "extra"),
    [
        ("study ddcw --quick", "scipy", "study"),
        ("run p.toml", "fastavro", "avro"),
    ],
)
def test_a_missing_extra_names_its_install_command(run, tmp_path, line, package, extra):
    run("init sea-sudden --name p --broker 127.0.0.1:1 --out p.toml")
    with (tmp_path / "p.toml").open("a") as config:
        config.write('[registry]\nurl = "http://127.0.0.1:1"\n')
    code = f"import sys; sys.modules[{package!r}] = None; from driftvote.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, *line.split()], capture_output=True, text=True
    )
    assert (done.returncode, f"pip install 'driftvote[{extra}]'" in done.stderr) == (1, True)


def test_a_target_with_one_class_is_pointed_out(run, tmp_path):
    (tmp_path / "a.csv").write_text("x,kind,remark\n" + "1,a,seen\n2,b,seen\n" * 10)
    for command in ("evaluate a.csv --model naive-bayes", "init a.csv --name p --force"):
        assert "'remark', does not vary in the first 20 rows" in run(command)[2]
        assert "does not vary" not in run(f"{command} --target kind")[2]
