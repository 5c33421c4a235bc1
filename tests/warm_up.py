"""Fills the caches, so that tests with deadlines do not wait for the compiler or a download."""

from driftvote.kafka.jars import kafka_classpath
from driftvote.models.catalogue import MODELS

if __name__ == "__main__":
    kafka_classpath()
    for model in MODELS.values():
        model().partial_fit([[0.0]], [0])
