PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIP := PATH="$(BIN):$$PATH" $(BIN)/pip install --quiet --constraint constraints.txt
NATIVE := $(shell find src tests bench -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh')
BUILD_FILES := CMakeLists.txt $(shell find cmake src -name '*.cmake' -o -name CMakeLists.txt)

.PHONY: demo test lint format bench install

demo: install
	$(BIN)/stgs-lab demo

test: lint
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(NATIVE)

bench: install
	$(PIP) --group bench
	$(BIN)/pytest bench

install: $(VENV)/.installed

$(VENV)/.tools: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) 'pip>=25.1'
	$(PIP) --group build --group test
	touch $@

$(VENV)/.installed: $(VENV)/.tools $(BUILD_FILES) $(filter src/%,$(NATIVE))
	$(PIP) --no-build-isolation --config-settings=build-dir=build/editable \
		--config-settings=cmake.define.STGS_WERROR=ON --editable '.[torch]'
	touch $@
