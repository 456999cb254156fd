PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: demo test lint bench lock schema

demo: $(READY)
	$(BIN)/kernelgate demo

# The first two lines cache the bytecode of the source and of pytest's plugins, for the hundreds of processes
# that the tests start. Under PYTHONDONTWRITEBYTECODE each would compile them again.
# ARGS="-m slow" runs the long trials instead, as `make bench` does.
test: $(READY) $(VENV)/newest-cmake
	$(BIN)/python -m compileall -q core bot runner cli demo
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --help >/dev/null
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest --numprocesses=logical --maxprocesses=8 --dist=worksteal -m "not slow" $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python -m benchmarks $(ARGS)

# Rewrites the config's JSON Schema from the models.
schema: $(READY)
	$(BIN)/python -c 'import json; from kernelgate.config.models import Config; print(json.dumps(Config.model_json_schema(), indent=2))' > docs/kernelgate.schema.json

# Rewrites the pins from pyproject.toml. Add ARGS=--upgrade to move them forward.
PIN := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate --quiet
lock: $(READY)
	$(PIN) --extra dev --output-file requirements-dev.txt $(ARGS)
	$(PIN) --constraint requirements-dev.txt --output-file requirements.txt --upgrade

# In a folder of its own, so that it does not hide the system's CMake from the other tests.
$(VENV)/newest-cmake: | $(READY)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target $@ cmake==4.5.1

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements-dev.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements-dev.txt --editable .
	touch $@
