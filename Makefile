PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadfile

.PHONY: demo quick test lint wheel

demo: .venv/core
	$(BIN)/evenhand demo

quick: .venv/quick
	$(PYTEST) -p tests.quick

test: .venv/dev .venv/system
	$(PYTEST)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/dev
	$(BIN)/python -m build --wheel

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/quick .venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[$(@F)]'
	touch $@

.venv/system: .ci/system-packages | $(BIN)/pip
	bash .ci/system-packages
	touch $@
