PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test reference benchmark-peers pins

install: .venv/installed

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint pins.txt uv

.venv/installed: pyproject.toml pins.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--constraint pins.txt --editable '.[avro,study]' --group dev
	touch $@

demo: install
	$(BIN)/driftvote demo

test: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.warm_up
	$(BIN)/pytest --numprocesses 3 --dist worksteal
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest --numprocesses 2 --dist worksteal tests/learn tests/models

.venv-reference/installed: reference/install reference/pins.txt pyproject.toml | install
	reference/install .venv-reference
	touch $@

reference: .venv-reference/installed
	.venv-reference/bin/pytest reference --numprocesses 2 --disable-warnings

# MOA's jar is in the capymoa wheel. Nothing else of it is used, so its dependencies stay out.
# Quix Streams needs an older confluent-kafka than ours, so it has an environment of its own.
benchmark-peers: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps capymoa==0.15.1
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-quix
	$(BIN)/uv pip install --quiet --python .venv-quix/bin/python quixstreams==3.28.1 river==0.28.0

pins: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--upgrade pyproject.toml --all-extras --group dev --output-file pins.txt
