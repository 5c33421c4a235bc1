import pytest

from driftvote.config.pipeline import load_pipeline
from driftvote.config.template import new_pipeline, render
from driftvote.errors import DriftvoteError
from driftvote.models.specs import parse_models
from driftvote.records.schema import Schema

CONFIG = """
name = "shop"
broker = "localhost:9092"
[schema]
target = "y"
numeric = ["x"]
[models.online-bagging]
size = 3
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "pipeline.toml").write_text(text, "utf-8")
        return load_pipeline(tmp_path / "pipeline.toml")

    return load


def test_a_written_config_reads_back_whatever_the_columns_are_called(load):
    schema = Schema(target='say "hi"\n[x]', numeric=("a\\b",), nominal=("é",))
    models = parse_models(["online-bagging:vote=static", "online-bagging", "naive-bayes"], [], 4)
    pipeline = load(render(new_pipeline("shop", "localhost:1", 3, schema, models)))
    assert (pipeline.schema, pipeline.partitions, pipeline.generator) == (schema, 3, None)
    assert list(pipeline.classifiers.values()) == models
    assert list(pipeline.classifiers) == ["online-bagging", "online-bagging-2", "naive-bayes"]


def test_topics_can_be_renamed(load):
    topics = load(CONFIG + '[topics]\nrecords = "orders"').topics
    assert (topics.records, topics.dead_letters) == ("orders", "shop.dead-letters")


def test_a_generators_file_is_found_beside_the_config(load, tmp_path):
    generator = load(CONFIG + '[generator]\nsource = "a.csv"').generator
    assert generator.source == str(tmp_path.resolve() / "a.csv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("size = 3", "sise = 3", "online-bagging has no setting 'sise'. Did you mean 'size'"),
        ("size = 3", "size = 0", "size: Expected int >= 1"),
        ("size = 3", 'vote = "dinamic"', "vote cannot be 'dinamic'. Did you mean 'dynamic'"),
        ("size = 3", "size = ", "not valid TOML.*line 8"),
        ("online-bagging", "online-baging", "no model 'online-baging'. Did you mean"),
        ("numeric", "numerics", "schema has no setting 'numerics'"),
        ('["x"]', '["x", "y"]', "uses the field 'y' twice"),
        ('name = "shop"', "", "missing required field name"),
        ('"shop"', '"my shop"', "name: Expected letters, digits"),
        (":9092", "", "broker: Expected HOST:PORT"),
        ("size = 3", '[topics]\nmetrics = "shop.records"', "name of its own"),
        ("size = 3", '[generator]\nsource = "rbf"\nrat = 1', "generator has no setting 'rat'"),
    ],
)
def test_a_mistake_is_named(load, old, new, message):
    with pytest.raises(DriftvoteError, match=rf"pipeline\.toml.*{message}"):
        load(CONFIG.replace(old, new))
