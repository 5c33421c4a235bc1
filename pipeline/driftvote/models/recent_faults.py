"""Which of the latest events went wrong, for health checks."""

from msgspec import Struct

SPAN = 200  # events


class RecentFaults(Struct):
    """One bit an event."""

    events: int = 0
    bits: str = "0"  # in hexadecimal, since it outgrows a stored integer

    def add(self, count: int, wrong: list[int]) -> None:
        """`wrong` holds positions among the `count` new events."""
        self.events = min(self.events + count, SPAN)
        if self.bits == "0" and not wrong:
            return
        kept = int(self.bits, 16) << min(count, SPAN)
        new = sum(1 << (count - 1 - position) for position in wrong if count - position <= SPAN)
        self.bits = f"{(kept | new) % 2**SPAN:x}"

    def forgive_one(self) -> None:
        bits = int(self.bits, 16)
        self.bits = f"{bits & (bits - 1):x}"

    def share(self) -> float:
        """0 until there have been 20."""
        return int(self.bits, 16).bit_count() / self.events if self.events >= 20 else 0.0
