PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# One more than the cores, since many tests wait for a clock or for another process.
WORKERS ?= $(shell $(PYTHON) -c 'import os; print(min(4, os.cpu_count() + 1))')
PYTEST = $(BIN)/python -m pytest --numprocesses=$(WORKERS) --dist=loadfile --no-loadscope-reorder

.PHONY: league play serve test quick lint words

league: $(VENV)/.installed
	$(BIN)/arena run configs/league.yaml

play: $(VENV)/.installed-serve
	$(BIN)/arena play --browser

serve: $(VENV)/.installed-serve
	$(BIN)/arena serve

test: $(VENV)/.installed-dev
	$(PYTEST) $(if $(SLOW),,-m 'not slow')

quick: $(VENV)/.installed-dev
	$(PYTEST) -m 'quick and not slow'

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --follow-imports=silent --cache-dir .mypy_cache/win32 arena/runner/system/windows
	$(BIN)/lint-imports

# Brings the catalogues in line with the code. `make words NEW=fr` also starts one for French.
words: $(VENV)/.installed-dev
	$(BIN)/python -m tools.words $(NEW)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-serve: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[serve]'
	touch $@ $(VENV)/.installed

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed
