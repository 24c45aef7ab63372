PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: install demo test lint lock

install: $(VENV)/installed

$(VENV)/installed: setup.cfg requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --constraint requirements.lock --editable '.[dev,tira]'
	touch $@

demo: install
	$(BIN)/python examples/demo_pairs.py out/demo
	$(BIN)/detector predict out/demo/dataset.jsonl out/demo/answers
	@cat out/demo/answers/predictions.jsonl
	$(BIN)/detector evaluate out/demo/answers out/demo/truth.jsonl

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pins what is installed. Each PyTorch build brings its own GPU libraries, so those are left to it.
lock:
	$(BIN)/pip freeze --exclude-editable | sed -E 's/\+.*//; /^(nvidia-|cuda-|triton)/d' > requirements.lock
