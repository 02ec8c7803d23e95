PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=worksteal
HEADERS := $(shell find protocol bots -name '*.pxd' -o -name '*.h')
KERNELS := $(HEADERS) $(wildcard $(patsubst %.pxd,%.py,$(HEADERS)))

.PHONY: demo install test test-all lint asan clean

demo: install
	$(BIN)/dicecup demo

install: $(VENV)/.built

test: $(VENV)/.dev
	$(PYTEST) -m 'not slow'

test-all: $(VENV)/.dev
	$(PYTEST)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

asan: $(VENV)/.dev
	scripts/test_with_asan.sh $(BIN)/python

clean:
	rm -rf $(VENV) build
	find protocol bots -name '*.so' -delete

$(VENV)/.created: constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Dicecup needs Python 3.11 or later; set PYTHON.")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) install -c constraints.txt setuptools Cython
	@touch $@

$(VENV)/.built: $(VENV)/.created pyproject.toml setup.py $(KERNELS)
	@echo "Installing Dicecup and compiling its kernels; the first time takes a minute or two."
	$(PIP) install -c constraints.txt --no-build-isolation --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.built
	$(PIP) install -c constraints.txt --no-build-isolation --editable '.[dev]'
	@touch $@
