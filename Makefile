PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip --quiet --disable-pip-version-check install --no-compile -c constraints.txt
# pip's own way takes one core, and half of its time goes on the libraries' tests. A file that fails is compiled on import.
WRITE_BYTECODE := $(BIN)/python -m compileall -qq -j0 -x '/(tests|Cython|setuptools)/' $(VENV)/lib protocol bots server || true
LIBRARIES := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=worksteal
HEADERS := $(shell find protocol bots -name '*.pxd' -o -name '*.h')
KERNELS := $(HEADERS) $(wildcard $(patsubst %.pxd,%.py,$(HEADERS)))

.PHONY: demo install libraries kernels test test-all lint asan clean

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
	$(INSTALL) setuptools Cython
	@touch $@

$(VENV)/.built: $(VENV)/.created pyproject.toml setup.py $(KERNELS)
	@echo "Installing Dicecup and compiling its kernels."
	@$(MAKE) --no-print-directory -j2 libraries kernels
	$(INSTALL) --no-build-isolation --no-deps --editable .
	@$(WRITE_BYTECODE)
	@touch $@

# Side by side, since the first takes one core and often waits.
libraries:
	@$(BIN)/python -c '$(LIBRARIES)' > $(VENV)/libraries.txt
	$(INSTALL) -r $(VENV)/libraries.txt

kernels:
	@$(BIN)/python setup.py build_ext -b build/editable -t build/objects > $(VENV)/kernels.log 2>&1 \
		|| { tail -n 40 $(VENV)/kernels.log; exit 1; }

$(VENV)/.dev: $(VENV)/.built
	$(INSTALL) --no-build-isolation --editable '.[dev]'
	@$(WRITE_BYTECODE)
	@touch $@
