PYTHON ?= python3
VENV ?= .venv
STGS_CUDA ?= AUTO
BIN := $(abspath $(VENV))/bin
PIP := PATH="$(BIN):$$PATH" $(BIN)/pip install --quiet --constraint constraints.txt
NATIVE := $(shell find src tests reference bench -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh')
BUILD_FILES := CMakeLists.txt $(shell find cmake src -name '*.cmake' -o -name CMakeLists.txt)

.PHONY: demo test lint format bench install check-builds gpu-check

demo: install
	$(BIN)/stgs-lab demo

test: lint check-builds
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(NATIVE)

reference: install
	$(BIN)/python -m tests.promises.reference >docs/reference.md

# The page is rewritten even if a target is missed.
BENCH ?= bench
bench: install
	$(PIP) --group bench
	$(BIN)/pytest $(BENCH) --benchmark-json=build/bench.json; missed=$$?; \
		$(BIN)/python -m bench.page docs/benchmarks.md build/bench.json && exit $$missed

# With no nvcc to be found, the wheel has no CUDA module. With one, it covers sm_75 to sm_120.
# Sharing the install's build folder makes this a matter of seconds.
check-builds: install
	rm -rf build/without-nvcc
	CUDACXX=no-such-nvcc $(PIP) --no-build-isolation --no-deps --target build/without-nvcc \
		--config-settings=build-dir=build/editable --config-settings=cmake.define.STGS_CUDA=AUTO \
		--config-settings=cmake.args=-UCMAKE_CUDA_COMPILER .
	$(BIN)/python tests/gumbel/check_builds.py build/without-nvcc $(STGS_CUDA)

# Uses $(PYTHON) as it is, with no virtual environment and no network.
gpu-check:
	PYTHON="$(PYTHON)" tests/gumbel/gpu_check.sh

install: $(VENV)/.installed

$(VENV)/.tools: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) 'pip>=25.1'
	$(PIP) --group build --group test
	touch $@

$(VENV)/.installed: $(VENV)/.tools $(BUILD_FILES) $(filter src/%,$(NATIVE))
	$(PIP) --no-build-isolation --config-settings=build-dir=build/editable \
		--config-settings=cmake.define.STGS_CUDA=$(STGS_CUDA) \
		--config-settings=cmake.define.STGS_WERROR=ON --editable '.[torch]'
	touch $@
