"""Every format gives the rows of the clean CSV."""

import datetime
import gzip
import io
import json
import subprocess
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.rig import DRIFTVOTE
from driftvote.errors import DriftvoteError
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.schema import Schema
from driftvote.records.sources import Source

ROWS = [(1000.5 + n, ["New York", "it's"][n % 2], "ab"[n % 3 > 0]) for n in range(30)]
FRAME = pd.DataFrame(ROWS, columns=["size", "town", "kind"])
DAYS = [datetime.date(2026, 1, 1 + n % 28) for n in range(30)]
ARFF = """% a comment
@RELATION things
@attribute 'size' REAL
@attribute town {'New York', "it's"}
@attribute day date "yyyy-MM-dd"
@attribute kind{a,b} % the class

@DATA
"""


def parquet(frame):
    pq.write_table(pa.Table.from_pandas(frame), buffer := io.BytesIO())
    return buffer.getvalue()


def read(tmp_path, content, columns=None, **choice):
    (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
    source = Source(SourceChoice(str(tmp_path / "data"), **choice), columns or ColumnChoices())
    return source.schema, [
        row for batch in source.batches() for row in zip(*batch.cells(), strict=True)
    ]


CONTENTS = {
    "tsv": FRAME.to_csv(sep="\t", index=False),
    "an index and an id": FRAME.assign(orderId=range(90, 60, -1)).to_csv(),
    **{
        f"dates like {form}": FRAME.assign(day=[d.strftime(form) for d in DAYS]).to_csv(index=False)
        for form in ("%Y-%m-%d", "%d/%m/%y", "%d.%m.%Y %H:%M", "%b %d, %Y", "%d %B %Y")
    },
    "json lines": "\ufeff" + FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\n"),
    "parquet": parquet(FRAME.astype({"town": "category"}).assign(day=DAYS, tags=[[1]] * 30)),
    "parquet with bytes": parquet(
        FRAME.assign(
            town=FRAME.town.str.encode("utf-8"),
            digest=[b"\xff%d" % n for n in range(30)],
            key=[uuid.UUID(int=255 << n) for n in range(30)],
        )
    ),
    "parquet with an index": parquet(FRAME.set_axis(np.arange(30) * 7 % 30)),
    "dense arff": ARFF + "".join(f'{x}, "{town}" ,?,{y}\r\n' for x, town, y in ROWS),
    "sparse arff": ARFF
    + "".join(
        f"{{0 {x}" + ", 1 'it\\'s'" * (town == "it's") + ",3 b" * (y == "b") + "}\n"
        for x, town, y in ROWS
    ),
}


@pytest.mark.parametrize("name", CONTENTS)
@pytest.mark.parametrize("zipped", [False, True])
def test_it_reads_like_the_clean_file(tmp_path, name, zipped):
    content = CONTENTS[name] if name.startswith("parquet") else CONTENTS[name].encode()
    found = read(tmp_path, gzip.compress(content) if zipped else content)
    assert found == (Schema(target="kind", numeric=("size",), nominal=("town",)), ROWS)


def test_gaps_in_parquets_numbers_are_missing(tmp_path):
    frame = pd.DataFrame({"x": pd.array([1, None], "Int64"), "t": ["2", "NA"], "y": "a"})
    np.testing.assert_equal(read(tmp_path, parquet(frame))[1], [(1, 2, "a"), (np.nan, np.nan, "a")])


def test_a_class_is_the_same_as_a_number_a_truth_value_or_text(tmp_path):
    assert {y for _, y in read(tmp_path, "x,y\n1,1\n1,1\n1,1.0\n")[1]} == {"1"}
    lines = "".join(f'{{"x": 1, "y": {y}}}\n' for y in ("true", "true", '"TRUE"', '" true"'))
    assert {y for _, y in read(tmp_path, lines)[1]} == {True}


def test_flags_settle_what_is_ambiguous(tmp_path):
    assert read(tmp_path, FRAME.to_csv(index=False, header=False), no_header=True)[1] == ROWS
    grouped = "a;b\n1.234;x\n12.345,5;y\n"
    assert read(tmp_path, grouped, decimal=",")[1] == [(1234, "x"), (12345.5, "y")]
    schema, _ = read(tmp_path, FRAME.to_csv(), ColumnChoices(numeric=("column1",)))
    assert schema.numeric == ("column1", "size")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,o,win\no,x,loss\nx,o,win\nx,x,win\n", "--no-header"),
        ("a,b\n5%,x\n7%,y\n", "'5%'.*--nominal a"),
        (ARFF + "1,Oslo,?,a\n", "line 9: 'Oslo' is not among the values of 'town'"),
        (ARFF + "1,?,?,a\n% gap\nbig,?,?,a\n", "line 11: 'big' in the numeric column"),
        (ARFF + "1,?,a\n", "line 9: the row has 3 values for 4"),
        (ARFF + "{9 1}\n", "index below 4"),
        (ARFF + "1,?,?,a,{2}\n", "weights"),
        (ARFF.replace("REAL", "relational"), "line 3: the type of 'size'"),
        ('{"x": 1, "y": "a"}\n' * 1500 + '{"x": "big", "y": "a"}', r"line 1501: .*\$\.x"),
        ('{"x": 1, "y": "a"}\n{"y": "a", "x": 2}', "--target"),
        ('{\n"x": 1\n}', "line 1: .*one JSON object"),
        ('# a comment\n{"x": 1, "y": "a"}\n', "line 1: .*one JSON object"),
        ('{"x": 1, "y": "a"}\n' * 20 + '{"x": 1, "y": "a", "note": "b"}', "only 1 of.*--target"),
        *(
            ('{"x": 1, "y": "a"}\n' * rows + '{"x": 2, "Y": "a"}', message)
            for rows, message in (
                (5, "--target"),
                (1500, "line 1501 has the key 'Y' in place of 'y'"),
            )
        ),
        (
            '{"a": {"x": 1, "z": 2}, "y": 1}\n' * 1500 + '{"a": {"X": 1, "z": 2}, "y": 1}',
            r"line 1501 has the key 'a\.X' in place of 'a\.x'",
        ),
        ('{"x": 1, "y": "a"}\n{"X": 2, "y": "b"}\n' * 9, "line [12] has the key '[xX]' in place"),
        ('[{"x": 1}]', "one object a line"),
        (parquet(FRAME)[:-9], "cannot be read as Parquet"),
        (parquet(pd.DataFrame({"x": ["1"] * 1500 + ["big"], "y": "a"})), "row 1,501: 'big'"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, message):
    with pytest.raises(DriftvoteError, match=message):
        read(tmp_path, content)


def test_a_json_field_that_first_appears_late_is_named_and_can_be_kept(tmp_path, caplog):
    line = '{"user": {"age": 1}, "sent": "2026-01-01", "y": "%s"}\n'
    early = (line % "b" + line % "a") * 25_000
    lines = early + '{"user": {"age": 2, "Town": "Oslo"}, "y": "b"}\n'
    lines += '{"user": {"age": 3, "Town": "Bergen"}, "y": "b"}\n' + early
    assert read(tmp_path, lines)[0].features == ("user.age",)
    assert [("line 50001" in each, "'user.Town'" in each) for each in caplog.messages] == [(1, 1)]
    caplog.clear()
    schema, rows = read(tmp_path, lines, ColumnChoices(nominal=["user.town"]))
    assert rows[49_999:50_002] == [(1, None, "a"), (2, "Oslo", "b"), (3, "Bergen", "b")]
    assert read(tmp_path, lines, schema)[1] == rows
    read(tmp_path, lines, ColumnChoices(ignore=["user.Town"]))
    assert caplog.messages == []
    with pytest.raises(DriftvoteError, match="no column 'town'"):
        read(tmp_path, lines, ColumnChoices(nominal=["town"]))


def test_an_object_that_is_sometimes_null_or_has_ever_new_keys_keeps_its_fields(tmp_path):
    user = [None, {"age": 7}]
    rows = [{"x": 1, "user": user[n % 2], "y": "a", "seen": {f"k{n}": 1}} for n in range(90_000)]
    schema = Schema(target="y", numeric=("x", "user.age"))
    found = read(tmp_path, "\n".join(map(json.dumps, rows)), schema)[1]
    np.testing.assert_array_equal([row[1] for row in found], [np.nan, 7] * 45_000)


def test_standard_input():
    command = [*DRIFTVOTE, "evaluate", "-", "--model", "naive-bayes", "--seeds", "2", "--json"]
    done = subprocess.run(command, input=gzip.compress(CONTENTS["parquet"]), capture_output=True)
    assert json.loads(done.stdout)["rows"] == 30


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("weather.numeric.arff", (14, 2, 2)),
        ("iris.arff", (150, 4, 0)),
        ("labor.arff", (57, 8, 8)),
        ("credit-g.arff", (1000, 7, 13)),
        ("powersupply.arff", (29_928, 2, 0)),
        ("sparseDataSet-test.arff", (61, 0, 504)),
        ("hypothyroid.csv", (3772, 7, 22)),
        ("airlines-sample.csv", (499, 4, 3)),
        ("appleStocks2011.arff", "looks continuous"),
        ("FilterTest.arff", "looks continuous"),
        ("house-regression.arff", "looks continuous"),
        ("USArrests.csv", "looks continuous"),
        ("dates.arff", "is a time"),
    ],
)
def test_files_from_other_programs(real_data, name, expected):
    if not (path := real_data.parent / "formats" / name).exists():
        pytest.skip("There is no folder of format samples beside DRIFTVOTE_DATA")
    if isinstance(expected, str):
        with pytest.raises(DriftvoteError, match=expected):
            Source(SourceChoice(str(path)), ColumnChoices())
    else:
        source = Source(SourceChoice(str(path)), ColumnChoices())
        assert (
            source.check().rows,
            len(source.schema.numeric),
            len(source.schema.nominal),
        ) == expected
