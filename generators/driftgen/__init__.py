"""Seeded synthetic streams with concept drift."""

from driftgen.catalogue import STREAMS, named_stream
from driftgen.noise import FeatureNoise
from driftgen.stream import Stream

__all__ = ["STREAMS", "FeatureNoise", "Stream", "named_stream"]
