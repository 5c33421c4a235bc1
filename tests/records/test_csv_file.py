import bz2
import gzip
import lzma
import math

import pytest

from driftvote.errors import DriftvoteError
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.schema import Schema
from driftvote.records.sources import Source

CLEAN = "size,town,kind\n1.5,Århus,a\n,Oslo,b\n-3,,a\n"
ROWS = [(1.5, "Århus", "a"), (None, "Oslo", "b"), (-3, None, "a")]


@pytest.fixture
def read(tmp_path):
    def read(content, columns=None, name="data.csv", **choice):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        source = Source(SourceChoice(str(path), **choice), columns or ColumnChoices())
        rows = [row for batch in source.batches() for row in zip(*batch.cells(), strict=True)]
        is_nan = lambda cell: isinstance(cell, float) and math.isnan(cell)  # noqa: E731
        return source.schema, [tuple(None if is_nan(c) else c for c in row) for row in rows]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN + "Total,,\n",
        "Sizes of things\n\n" + CLEAN,
        "# Sizes, in metres\n" + CLEAN,
        CLEAN.replace("\n-3", "\n\ufeffsize, town,kind\n-3"),
        "Sizes of things,,\n,,\n" + CLEAN,
        '"size","town","kind"\n"1.5","Århus","a"\n?,Oslo,b\n-3e0,NA,a\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, content):
    assert read(content) == (Schema(target="kind", numeric=("size",), nominal=("town",)), ROWS)


@pytest.mark.parametrize(
    "typed", ["NEW YORK", "new york", "New\u00a0York", "New  York", "New York.", "\uff2eew York"]
)
@pytest.mark.parametrize("before", [0, 400_000])
def test_another_spelling_of_a_word_is_read_as_the_usual_one_and_said_so(
    read, caplog, typed, before
):
    caplog.set_level("INFO")
    usual = "New York,New York\n"
    content = f"town,kind\n{usual * before}{typed},{typed}\n{usual * 2}"
    assert set(read(content)[1]) == {("New York", "New York")}
    assert f"In 'kind', {typed!r} is read as 'New York'" in caplog.text
    assert (typed, typed) in read(content, as_written=True)[1]


def test_letter_case_that_may_carry_meaning_is_kept(read):
    values = ["a", "A", "AA", "Aa", "aa", "x7y", "X7Y", "aBc", "AbC"]
    assert read("x,y\n" + "".join(f"1,{v}\n" for v in values))[1] == [(1, v) for v in values]


def test_only_a_header_of_words_is_passed_over_where_it_comes_again(read):
    assert read("town,kind\nOslo,a\n" * 2)[1] == [("Oslo", "a")] * 2
    assert read("0,1\n5,0\n0,1\n")[1] == [(5, "0"), (0, "1")]


def test_a_quoted_cell_may_span_lines_and_names_may_have_brackets(read):
    long = "word\n" * 40_000 + "end"
    content = f'[note],[kind]\n"one,\n""two""",a\n"padded" ,b\n"{long}",a\n'
    rows = read(content, ColumnChoices(nominal=["[note]"]), as_written=True)[1]
    assert rows == [('one,\n"two"', "a"), ("padded", "b"), (long, "a")]


def test_a_name_cannot_steer_the_terminal(read):
    assert read('"\x1b[2Jx",y\n1,a\n')[0].describe().isprintable()


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), name="data.csv.gz")[1] == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "one column"),
        ("1.5,2,yes\n3,4,no\n", "line 1 holds values, not column names.*--no-header"),
        ("a,a,b\n1,2,x\n", "two columns are named 'a'"),
        ("a,b,c\n1,2,x\n1,2,x\n1,x\n", "line 4: the row does not have the header's 3 cells"),
        ("a,b\n1,x\n2,x\noops,y\n", "mostly numbers, but also 'oops' in row 3.*--nominal a"),
        ("a,b\n" + "1,x\n" * 400_000 + "oops,y\n", "line 400002: 'oops' in the numeric column 'a'"),
        (
            "a,b,c\n" + "1,1,x\n" * 1500 + "1,no,x\nyes,1,x\n",
            "line 1502: 'no' in the numeric column 'b'",
        ),
        ('a,b\n"1,234",x\n"12,500",y\n', "decimals or thousands"),
        ("a;b\n1.234;x\n999;y\n", "decimals or thousands"),
        ("a;b\n1 234;x\n2 999;y\n", "thousands separators"),
        ("a;b\n" + "1,5;x\n" * 2000 + "1.234;y\n", "line 2002: '1.234'"),
        ("a,b\n" + "".join(f"1,{n}.5\n" for n in range(50)), "'b' looks continuous"),
        ("Sizes, in metres\n" + CLEAN, "line 1: .* If that line is a title"),
        ('a,b\n1,x\n2,"y\n3,x\n4,y\n', "line 3: a cell opens with a quote"),
        ('a,b,c\n1,u,x\n1,u,x\n2,"v,y\n3,u,x\n', "line 4: a cell opens with a quote"),
        ("a,b\n" + "1,x\n" * 400_000 + '2,"y\n3,x\n4,"y\n5,x\n', "line 400002: a cell opens"),
        ("a,b\n" + "1,x\n" * 200 + '2,"y\n' + "3,x\n" * 2_000_000, "line 202: a cell opens"),
        ("a,b\n'1.5',x\n'2',y\n", "'1.5'.*--nominal a"),
        ('[1,2,"a"]\n[3,4,"b"]\n', "a JSON array on each line"),
        *((pack(CLEAN.encode()), "bzip2, xz or zstd") for pack in (bz2.compress, lzma.compress)),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"a,b\n" + b"1,x\n" * 400_000 + b"1,\xe5\n", "not UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(DriftvoteError, match=message):
        read(content)


def test_a_cut_gzip_file_is_refused(read):
    whole = gzip.compress(b"a,b\n" + b"".join(b"%d.5,x\n" % n for n in range(400_000)))
    with pytest.raises(DriftvoteError, match=r"(?i)truncated"):
        read(whole[:-5000], name="data.csv.gz")


def test_columns_can_be_chosen(read):
    choices = ColumnChoices(target="Y", id="n", nominal=["zip"], ignore=["note"])
    schema, rows = read("n,y,zip,x,note\n007,a,0123,2,hello\n", choices)
    assert schema == Schema(target="y", id="n", numeric=("x",), nominal=("zip",))
    assert rows == [("007", 2, "0123", "a")]


def test_a_mistyped_column_gets_a_suggestion(read):
    with pytest.raises(DriftvoteError, match=r"no column 'knid'. Did you mean 'kind'\?"):
        read(CLEAN, ColumnChoices(target="knid"))


def test_a_declared_schema_finds_its_columns_in_any_order_or_case(read):
    schema = Schema(target="kind", numeric=("size",))
    assert read("KIND,extra,Size\na,b,4\n", schema)[1] == [(4, "a")]


def test_noise_works_on_a_files_categories_and_spares_the_labels(read):
    content = "town,kind\n" + "Oslo,a\nRome,b\nBern,c\n" * 1000
    _, rows = read(content, noise=0.5, rows=2400)
    assert [kind for _, kind in rows] == list("abc") * 800
    moved = [town for town, kind in rows if kind == "a" and town != "Oslo"]
    assert set(moved) == {"Rome", "Bern"}
    assert len(moved) / 800 == pytest.approx(0.5 * 2 / 3, abs=0.05)
