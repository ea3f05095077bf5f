# Needs only Python and make. uv goes into .tools, and everything else into .venv.
UV := .tools/bin/uv
SYNC := $(UV) sync --quiet --locked --inexact
BIN := .venv/bin

# The matrices here are small: more threads only compete with each other and with other tests.
ONE_THREAD := OPENBLAS_NUM_THREADS=1

.PHONY: demo install notebooks test lint test-package

demo: $(UV)
	@echo "Installing. The first run also downloads torch and two NLI models."
	$(SYNC) --no-dev --extra local --no-compile-bytecode
	$(BIN)/calibrate demo

install: $(UV)
	$(SYNC) --no-dev

notebooks: $(UV)
	$(SYNC) --no-dev --extra notebooks
	$(BIN)/jupyter lab notebooks

test: $(UV)
	$(SYNC)
	$(ONE_THREAD) $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

lint: $(UV)
	$(SYNC)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-package: $(UV)
	scripts/check_package.sh

$(UV):
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv==0.13.15
