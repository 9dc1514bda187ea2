PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint wheel

demo: .venv/core
	$(BIN)/evenhand demo

test: .venv/dev .venv/system
	$(BIN)/pytest --numprocesses auto --dist loadfile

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

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[baselines,cluster,dev,training,write]'
	touch $@

.venv/system: .ci/system-packages | $(BIN)/pip
	bash .ci/system-packages
	touch $@
