PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test lint wheel-check

run: $(INSTALLED)
	$(BIN)/engram

test: $(INSTALLED)
	@# Where Python writes no bytecode, each process that a test starts would compile the source again.
	$(BIN)/python -m compileall -q engram_tui store
	@# glibc keeps freed memory in an arena for each thread, which doubles a test process's size.
	MALLOC_ARENA_MAX=1 $(BIN)/pytest -q -n auto

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(INSTALLED)
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT \
	&& $(BIN)/pip wheel --quiet --no-deps --wheel-dir "$$scratch" . \
	&& $(BIN)/python -m venv "$$scratch/venv" \
	&& "$$scratch/venv/bin/pip" install --quiet --constraint constraints.txt "$$scratch"/*.whl \
	&& "$$scratch/venv/bin/python" .ci/installed.py

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("engram needs Python 3.11 to 3.13: try make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
