import json

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from driftvote.records.batch import Batch
from driftvote.records.messages import JsonRecords
from driftvote.records.schema import Schema
from tests.samples import batch_of

RECORDS = JsonRecords(Schema(target="y", numeric=("a b",), nominal=("class",)))
GOOD = b'{"a b": 1, "class": "x", "y": 0}'

values = st.none() | st.text(min_size=1) | st.integers(2, 10**12)


@given(st.lists(st.tuples(st.floats(allow_infinity=False), values, values), min_size=1))
def test_a_batch_survives_the_round_trip(rows):
    numbers, categories, labels = map(list, zip(*rows, strict=True))
    batch, faults = RECORDS.decode(RECORDS.encode(batch_of(numbers, [categories], labels)))
    assert faults == {}
    np.testing.assert_equal(batch.cells(), [numbers, categories, labels])


@given(st.lists(st.text(min_size=1, max_size=9), min_size=3, max_size=3, unique=True))
@example(['size "in"', "a\\b.c", "two\nlines"])
def test_a_field_may_have_any_name(names):
    records = JsonRecords(Schema(target=names[2], numeric=(names[0],), nominal=(names[1],)))
    (message,) = records.encode(batch_of([1.5], [["a"]], ["b"]))
    assert json.loads(message) == dict(zip(names, [1.5, "a", "b"], strict=True))
    batch, faults = records.decode([json.dumps(json.loads(message)).encode(), b"[]", None])
    assert (batch.cells(), sorted(faults)) == ([[1.5], ["a"], ["b"]], [1, 2])


def test_a_nested_key_may_hold_a_quote():
    records = JsonRecords(Schema(target="y", numeric=('a".b"',)))
    batch, faults = records.decode([rb'{"a\"": {"b\"": %s}}' % v for v in (b"1", b'"NA"', b'"x"')])
    np.testing.assert_equal((batch.numbers, list(faults)), ([[1], [np.nan]], [2]))


def test_fields_may_be_reordered_missing_extra_or_numbers_as_text():
    batch, faults = RECORDS.decode([b'{"y": true, "more": [{}], "a b": "2.5"}', b'{"class": 3}'])
    assert faults == {}
    np.testing.assert_equal(batch.cells(), [[2.5, np.nan], [None, 3], [True, None]])


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (b"not json", "malformed"),
        (GOOD + GOOD, "trailing"),
        (b"[1, 2]", "Expected `object`"),
        (b'{"a b": "tall"}', "a b"),
        (b'{"a b": 1, "y": {}}', "y"),
        (b'{"class": "\xff"}', "UTF-8"),
        (b'{"more": ' + b"[" * 100_000, "250 deep"),
        (b'{"other": 1, "y": 0}', "none of the schema's features"),
        (b"", "no value"),
        (None, "no value"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_message_is_set_aside_and_its_neighbours_are_read(message, reason):
    batch, faults = RECORDS.decode([message, GOOD, message, GOOD])
    assert (len(batch), sorted(faults)) == (2, [0, 2])
    assert reason in faults[2]


def test_a_long_run_of_messages_reads_like_each_alone():
    kinds = [GOOD, b'{"a b": null, "y": 1}', b'{"a b": "NA"}', b"junk", b'{"other": 1}']
    picks = np.random.default_rng(0).integers(len(kinds), size=5000).tolist()
    messages = [GOOD] * 3000 + [kinds[pick] for pick in picks]
    alone = {kind: RECORDS.decode([kind]) for kind in kinds}
    batch, faults = RECORDS.decode(messages)
    assert faults == {n: alone[m][1][0] for n, m in enumerate(messages) if alone[m][1]}
    expected = Batch.joined(*(alone[message][0] for message in messages))
    np.testing.assert_equal(batch.cells(), expected.cells())
    assert RECORDS.encode(batch) == [RECORDS.encode(batch[n : n + 1])[0] for n in range(len(batch))]


def test_nested_fields_and_numbers_as_text():
    records = JsonRecords(Schema(target="a.y", numeric=("a.b.x", "z")))
    messages = [
        b'{"a": {"b": {"x": "1.5"}, "y": "yes"}, "z": 1}',
        b'{"a.b.x": 2, "a": null, "z": " 3 "}',
        b'{"a": {"b.x": "", "y": "no"}, "z": "NA"}',
        b'{"a": {"b": {"x": "much"}}}',
    ]
    batch, faults = records.decode(messages)
    np.testing.assert_equal(batch.numbers, [[1.5, 1], [2, 3], [np.nan, np.nan]])
    assert batch.labels.cells() == ["yes", None, "no"]
    assert "$.a.b.x" in faults[3]


def test_limits_on_size_and_nesting():
    def message(extra):
        return b'{"x": 1, "extra": %s}' % extra

    extras = b"[" * 249 + b"]" * 249, b'"%s"' % (b"[" * 999), b"[" * 10**5, b'"%s"' % (b"a" * 10**6)
    batch, faults = JsonRecords(Schema(target="y", numeric=("x",))).decode(
        list(map(message, extras))
    )
    assert len(batch) == 2
    assert ("more than 250 deep" in faults[2], "over 900,000 bytes" in faults[3]) == (True, True)


def test_nan_and_infinity_as_python_writes_them_are_missing_but_stay_in_text():
    messages = [b'{"a b": %s, "class": "NaN \\" NaN"}' % word for word in (b"NaN", b"-Infinity")]
    batch, faults = RECORDS.decode([*messages, b'{"a b": NaNa}', GOOD])
    assert list(faults) == [2]
    np.testing.assert_equal(batch.cells()[:2], [[np.nan, np.nan, 1], ['NaN " NaN'] * 2 + ["x"]])
