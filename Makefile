PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
BIN = .venv/bin

.PHONY: run test test-all lint bench lock

run: .venv/run.done
	@exec $(BIN)/seltzdash serve --host $(HOST) --port $(PORT)

test: .venv/dev.done
	$(BIN)/pytest -n auto $(ARGS)

test-all: .venv/dev.done
	$(BIN)/pytest -n 2 -m "" $(ARGS)

lint: .venv/dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/dev.done .venv-peers/done
	$(BIN)/python -m benchmarks $(ARGS)

# Pins every version anew. Needs uv.
LOCK = uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock:
	$(LOCK) -o requirements.txt
	$(LOCK) --extra dev -c requirements.txt -o requirements-dev.txt

.venv/run.done: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "seltzdash needs Python 3.11 or later: make PYTHON=python3.12 run")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt -e .
	@touch $@

.venv/dev.done: .venv/run.done requirements-dev.txt
	$(BIN)/pip install -q -r requirements-dev.txt
	@touch $@

# The peers get an environment of their own, with the same Django and web server as ours.
.venv-peers/done: benchmarks/peers/requirements.txt requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -q -r $< -c requirements.txt django granian
	@touch $@
