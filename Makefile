PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
DEMO_MINUTES ?= 1

.PHONY: install demo test lint docs bench strength

install: .venv/.installed

# Each run gets a new folder under runs/, so the demo can be repeated.
demo: .venv/.installed
	$(BIN)/frog train flip_over_frog --minutes $(DEMO_MINUTES)
	$(BIN)/frog train mosquito_race --minutes $(DEMO_MINUTES)

# One thread for each of pytest's workers: they already fill the cores.
# Reordering would leave the files with a few long tests to the end, on one core.
test: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a searchable site, in site/.
docs: .venv/.installed-dev
	$(BIN)/mkdocs build --strict

bench: .venv/.installed-bench
	$(BIN)/python benchmarks/speed.py

strength: .venv/.installed
	$(BIN)/python benchmarks/ladder.py
	$(BIN)/python benchmarks/expert.py
	$(BIN)/python benchmarks/master.py
	$(BIN)/python benchmarks/weak_points.py
	$(BIN)/python benchmarks/learning.py --long

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "frog-envs needs Python 3.11 to 3.14: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-%: .venv/.installed
	$(INSTALL) --editable '.[$*]'
	@touch $@
