from threading import Event
from types import SimpleNamespace

import pytest

from driftvote.kafka import transactions
from driftvote.kafka.transactions import TransactionLostError, Transactions, losing_transactions


def test_a_call_that_ignores_its_timeout_loses_the_transaction(rig, monkeypatch):
    held, release = Transactions(rig.cluster, rig.name), Event()
    rig.callback(release.set)
    held._producer = SimpleNamespace(commit_transaction=lambda seconds: release.wait())
    monkeypatch.setattr(transactions, "TIMEOUT_SECONDS", 0)
    with pytest.raises(TransactionLostError, match="Timed out"), losing_transactions("the test"):
        held.commit()
