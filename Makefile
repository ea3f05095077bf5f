# Needs only Python and make. uv goes into .tools, and everything else into .venv.
UV := .tools/bin/uv
SYNC := $(UV) sync --quiet --locked --inexact
BIN := .venv/bin

# Container images often set this, and each process would then compile pandas anew.
unexport PYTHONDONTWRITEBYTECODE

# The matrices here are small: more threads only compete with each other and with other tests.
ONE_THREAD := OPENBLAS_NUM_THREADS=1

.PHONY: demo demo-local install notebooks label-studio example schema messages lint
.PHONY: test test-package test-browser test-label-studio test-real-server test-local-models test-tutorial

demo: $(UV)
	$(SYNC) --no-dev --no-compile-bytecode
	@$(BIN)/calibrate demo

demo-local: $(UV)
	@echo "Installing. The first run also downloads torch and an NLI model."
	$(SYNC) --no-dev --extra local --no-compile-bytecode
	$(BIN)/calibrate run judges/demo.yaml --out reports/demo-local

install: $(UV)
	$(SYNC) --no-dev

notebooks: $(UV)
	$(SYNC) --no-dev --extra notebooks
	$(BIN)/jupyter lab notebooks

label-studio: $(UV)
	$(SYNC) --no-dev --extra label-studio
	$(BIN)/python scripts/start_label_studio.py

example: demo
	cp reports/demo/llmbar/report.html reports/demo/llmbar/result.json reports/example/

schema: install
	$(BIN)/python -c "import json; from calibrate.study.study_file import study_schema; \
		print(json.dumps(study_schema(), indent=2))" > judges/study.schema.json

messages: install
	$(BIN)/python -m scripts.update_messages

test: $(UV)
	$(SYNC)
	$(ONE_THREAD) $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(UV)
	$(SYNC)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test-package: $(UV)
	scripts/check_package.sh

# These need Chromium on the PATH, or else `.venv/bin/playwright install chromium`.
test-browser: $(UV)
	$(SYNC)
	$(BIN)/pytest --quiet -m live tests/report

test-label-studio: $(UV)
	$(SYNC) --extra label-studio
	$(BIN)/pytest --quiet -m live tests/labelling

test-tutorial: $(UV)
	$(SYNC)
	$(ONE_THREAD) $(BIN)/pytest --quiet -m live tests/package/test_tutorial.py

test-real-server: $(UV)
	$(SYNC)
	$(BIN)/python scripts/check_real_server.py

test-local-models: $(UV)
	$(SYNC) --extra local
	$(BIN)/pytest --quiet -m live tests/judges/test_local.py

$(UV):
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv==0.13.15
