PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: run test lint bench catalogue lock system

run: $(READY)
	@sh scripts/system-packages.sh window
	@$(BIN)/python -m compileall -q nnsim
	$(BIN)/nnsim $(FILE)

test: $(READY)
	$(BIN)/python -m pytest -q -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	@$(BIN)/python -m compileall -q nnsim
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/multilayer.py
	$(BIN)/python benchmarks/batches.py
	$(BIN)/python benchmarks/kinds.py
	$(BIN)/python benchmarks/defaults.py $(DATA)
	$(BIN)/python benchmarks/reading.py
	$(BIN)/python benchmarks/tasks.py
	$(BIN)/python benchmarks/window_tasks.py
	$(BIN)/python benchmarks/window.py
	$(BIN)/python benchmarks/window.py 600

catalogue: $(READY)
	$(BIN)/python scripts/catalogue.py

# One lock file serves every system and every Python that we claim.
lock: $(READY)
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --universal --python-version 3.14 --upgrade \
		--no-header --no-annotate -o requirements.lock

system:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "nnsim needs Python 3.14 or later: try make PYTHON=python3.14")'
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh base

$(READY): pyproject.toml requirements.lock | system
	@echo "Installing nnsim and the packages of requirements.lock into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.lock
	$(BIN)/python -m pip install -q --no-deps -e .
	@touch $@
