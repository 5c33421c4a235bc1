"""Classifiers that keep learning from Kafka topics while the data drifts."""
