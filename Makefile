# Each target sets up what it needs in .venv, from the pins in requirements/.
PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check --constraint requirements/constraints.txt
PINS := pyproject.toml requirements/constraints.txt
NBVAL = rm -rf build/nbval && mkdir -p build/nbval && cp notebooks/*.ipynb build/nbval && \
	$(1) $(BIN)/pytest --quiet --nbval --nbval-current-env --numprocesses 2 --dist loadscope build/nbval

# Paths reach the shell through the environment, so that spaces, quotes and dollars stay as typed.
STUDY ?= shapes
override STUDY := $(value STUDY)
override OUT := $(value OUT)
override OUTSIDE := $(value OUTSIDE)
export STUDY OUT OUTSIDE

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: help report test test-slow test-browsers test-lowest test-portable test-vision lab lint bench refresh pins

help: ## List the targets
	@grep -E '^[a-z-]+:.*##' Makefile | sed -E 's/:.*## /|/' | awk -F'|' '{printf "make %-15s%s\n", $$1, $$2}'

report: .venv/has-base ## Write reports/shapes/index.html. Also: STUDY=path OUT=folder ARGS='-p n_init 32'
	@$(BIN)/shape-space report "$$STUDY" $${OUT:+--out "$$OUT"} $(ARGS)

test: .venv/has-test ## Run pytest, then every notebook under strict nbval from an empty output folder
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile
	$(call NBVAL)

test-slow: .venv/has-test ## Run the long calibrations, the docs' examples and further whole reports
	$(BIN)/pytest --quiet --numprocesses 2 -m slow

test-browsers: .venv/has-test build/axe/installed ## Try the page in Chromium and Firefox; needs their drivers, and npm
	$(BIN)/pytest --quiet -m browser tests/test_browsers.py

test-lowest: .venv-lowest/installed ## Make a report with the oldest libraries that pyproject.toml allows
	rm -rf build/lowest
	.venv-lowest/bin/shape-space report simulated --out build/lowest -p dimensions "[1, 2, 3]" -p n_resamples 4

test-portable: .venv/has-test ## Run nbval as another laptop would: generic CPU code, one worker
	$(call NBVAL,NUMBA_CPU_NAME=generic LOKY_MAX_CPU_COUNT=1)

test-vision: .venv-vision/installed ## Run the tests that need the vision extra and a real network
	.venv-vision/bin/pytest --quiet -m vision tests/test_network.py

lab: .venv/has-lab ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab notebooks $$([ "$$(id -u)" != 0 ] || echo --allow-root) $(ARGS)

lint: .venv/has-test ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-base ## Time against peers; needs R with vegan. Also: OUTSIDE=folder ARGS='sweep svm'
	@$(BIN)/python -m benchmarks $${OUTSIDE:+--outside "$$OUTSIDE"} $(ARGS)

refresh: .venv/has-test ## Rewrite the notebooks' outputs and reports/headline
	$(BIN)/python scripts/refresh.py

pins: ## Rewrite requirements/constraints.txt and lowest.txt; needs uv
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--extra lab --extra cluster --extra formats --extra test --output-file requirements/constraints.txt
	rm -f requirements/lowest.txt
	uv pip compile --quiet --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--resolution lowest-direct --output-file requirements/lowest.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-base: EXTRAS := [formats]
.venv/has-test: EXTRAS := [test,cluster,formats]
.venv/has-lab: EXTRAS := [lab,formats]
.venv/has-base .venv/has-test .venv/has-lab: $(PINS) | $(BIN)/python
	$(BIN)/python $(PIP_INSTALL) --editable ".$(EXTRAS)"
	@touch .venv/has-base $@

.venv-lowest/installed: pyproject.toml requirements/lowest.txt
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet --disable-pip-version-check --constraint requirements/lowest.txt --editable .
	@touch $@

build/axe/installed: Makefile
	npm install --silent --no-save --ignore-scripts --prefix build/axe axe-core@4.14.1
	@touch $@

.venv-vision/installed: $(PINS) Makefile requirements/vision.txt
	$(PYTHON) -m venv .venv-vision
	.venv-vision/bin/python $(PIP_INSTALL) --constraint requirements/vision.txt --editable ".[vision]" pytest hypothesis
	@touch $@
