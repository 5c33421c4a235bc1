"""The last stage of a prediction, and the first of learning."""

from typing import NamedTuple

from driftvote.learn import memo as places
from driftvote.learn.compiling import compiled_methods
from driftvote.learn.deciding.alerts import Alerts
from driftvote.learn.deciding.balance import Balance
from driftvote.learn.deciding.gate import Gate
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats


@compiled_methods
class Decision(NamedTuple):
    balance: Balance
    alerts: Alerts
    gate: Gate

    def decide(self, shares: Floats, likeliest: int, record: Record, memo: Floats) -> None:
        """Write the answer into the memo."""
        prediction = memo[places.PREDICTION] = self.alerts.decide(shares, record, likeliest)
        memo[places.CONFIDENCE] = 0.0 if prediction == NONE else shares[prediction]
        memo[places.SCORE] = self.alerts.score(shares, record)
        memo[places.ABSTAINED] = self.gate.declines(memo[places.CONFIDENCE])

    def learn(self, record: Record, memo: Floats) -> None:
        self.balance.weigh(record)
        if record.in_hand.has_memo:
            error = 0.0 if memo[places.PREDICTION] == record.seen.label else 1.0
            self.alerts.learn(memo[places.SCORE])
            self.gate.learn(memo[places.CONFIDENCE], memo[places.ABSTAINED] > 0, error)
