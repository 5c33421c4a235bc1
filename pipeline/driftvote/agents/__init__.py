"""The three roles of a pipeline: generator, model and evaluator."""
