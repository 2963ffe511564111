# The verbs that people type. CMake does the building, and each verb installs what it needs.

PYTHON_BIN := $(CURDIR)/.venv/bin
PANDAS_PYTHON := $(CURDIR)/.venv-pandas/bin/python # has no pyarrow
JOBS := $(shell getconf _NPROCESSORS_ONLN)
SECONDS := 300
WITH_PYTHON := -DNOCK_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(PYTHON_BIN)/python
C_FILES = $(shell find include src cli examples python tests bench -name '*.[ch]' -o -name '*.cc')
NEON_FILES = $(wildcard src/simd/neon/*.c)

# Python is not built with the sanitizer, so its runtime must be loaded first. The C++ runtime
# follows so that the peers' exceptions work under it.
UNDER_SANITIZER = ASAN_OPTIONS=detect_leaks=0 \
	LD_PRELOAD="$(shell $(CC) -print-file-name=libasan.so) $(shell c++ -print-file-name=libstdc++.so)"

# The pool starts threads again in a forked child, which TSan forbids by default.
UNDER_TSAN := TSAN_OPTIONS=die_after_fork=0:halt_on_error=1

# The build's flags are GCC's. The analyser's default budget would take a third of CI's time.
TIDY_FLAGS := -Qunused-arguments -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=30000

# $(call build,PRESET,CMAKE_ARGUMENTS)
build = cmake --preset $(1) --log-level=WARNING $(2) >/dev/null && cmake --build --preset $(1)

.PHONY: all demo wheel docs exports test test-full test-builds test-threads test-neon test-debian
.PHONY: test-fuzz fuzz coverage lint format bench clean
.NOTPARALLEL:

all: ## The library and the command line, in build/release
	@scripts/setup.sh build
	$(call build,release)

demo: ## The main job from the command line, C and Python
	@scripts/setup.sh python
	@$(call build,release,$(WITH_PYTHON))
	@scripts/demo.sh

wheel: ## An sdist, and a wheel with its libraries, in dist
	@scripts/setup.sh wheel
	scripts/make_wheel.sh

docs: all ## docs/functions.md from the registry, and docs/c-reference.md from the headers
	@scripts/setup.sh python
	python3 scripts/c_reference.py >docs/c-reference.md
	build/release/bin/nock functions --markdown >docs/functions.md

exports: all ## The lists of exported symbols, from the build
	scripts/list_exports.sh build/release/lib/libnock.so >src/exports.txt
	scripts/list_exports.sh build/release/lib/libnock_sqlite.so >src/sqlite/exports.txt

test: ## The tests under ASan and UBSan, with a seeded sample of each large matrix
	@scripts/setup.sh test
	$(call build,sanitize,$(WITH_PYTHON))
	ctest --test-dir build/sanitize --parallel $(JOBS) --output-on-failure
	$(UNDER_SANITIZER) NOCK_BUILD_DIR=build/sanitize $(PYTHON_BIN)/python -m pytest -q -n $(JOBS)
	$(UNDER_SANITIZER) NOCK_BUILD_DIR=build/sanitize $(PANDAS_PYTHON) -m pytest -q -n $(JOBS) tests/pandas_layer

# With ccache and the same flags, the three builds by pip compile nothing again.
test-builds: export CC := $(CC)
test-builds: export CCACHE_BASEDIR = $(CURDIR)
test-builds: export CMAKE_C_COMPILER_LAUNCHER = ccache
test-builds: export CMAKE_ARGS = -DNOCK_WERROR=ON
test-builds: ## The same tests optimised; smaller builds; installing with CMake and pip; sizes
	@scripts/setup.sh test
	$(call build,release,$(WITH_PYTHON) -DNOCK_BUILD_TESTS=ON -DNOCK_WERROR=ON)
	ctest --test-dir build/release --parallel $(JOBS) --output-on-failure
	NOCK_BUILD_DIR=build/release $(PYTHON_BIN)/python -m pytest -q -n $(JOBS) $(PYTHON_TESTS)
	NOCK_BUILD_DIR=build/release $(PANDAS_PYTHON) -m pytest -q -n $(JOBS) tests/pandas_layer
	$(call build,minimal)
	scripts/check_parts.sh
	scripts/check_linking.sh
	$(MAKE) wheel
	scripts/check_install.sh

test-threads: ## The tests that use threads, under TSan
	@scripts/setup.sh test
	$(call build,thread)
	$(UNDER_TSAN) ctest --test-dir build/thread --label-regex threads --parallel $(JOBS) --output-on-failure --no-tests=error

test-full: test test-threads ## All of the above, with every matrix whole in the optimised build
	NOCK_TEST_FULL=1 $(MAKE) test-builds

coverage: ## The share of the lines of src/ that the tests run; under 90% fails
	@scripts/setup.sh test
	$(call build,coverage,$(WITH_PYTHON))
	@find build/coverage -name '*.gcda' -delete
	ctest --test-dir build/coverage --parallel $(JOBS) --output-on-failure
	NOCK_BUILD_DIR=build/coverage $(PYTHON_BIN)/python -m pytest -q -n $(JOBS) --ignore tests/install
	$(PYTHON_BIN)/gcovr build/coverage -j $(JOBS)

test-neon: ## The tests of the SIMD routines, built for 64-bit Arm and run under qemu
	@scripts/setup.sh neon
	$(call build,neon)
	ctest --test-dir build/neon --parallel $(JOBS) --output-on-failure --no-tests=error

test-debian: ## `make demo` and `make test` in a new, minimal Debian root; needs root
	scripts/check_bare_debian.sh

fuzz: ## Fuzzes each parser, or those in TARGETS, for SECONDS. It is also the build by Clang
	@scripts/setup.sh fuzz
	$(call build,fuzz,$(WITH_PYTHON))
	@scripts/fuzz.sh $(SECONDS) $(TARGETS)

test-fuzz: ## The same for a fixed seed and number of inputs
	@$(MAKE) --no-print-directory fuzz SECONDS=short

lint: ## clang-format, clang-tidy, ruff and mypy
	@scripts/setup.sh lint
	@clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON_BIN)/ruff format --check --quiet
	$(PYTHON_BIN)/ruff check --quiet
	$(PYTHON_BIN)/mypy
	cmake --preset release -B build/lint $(WITH_PYTHON) -DNOCK_BUILD_TESTS=ON -DNOCK_BUILD_FUZZ=ON -DNOCK_BUILD_BENCH=ON >/dev/null
	@echo clang-tidy; printf '%s\n' $(filter-out $(NEON_FILES),$(filter %.c %.cc,$(C_FILES))) | \
		xargs -P $(JOBS) -n 1 clang-tidy -p build/lint --quiet $(addprefix --extra-arg=,$(TIDY_FLAGS))
	clang-tidy --quiet $(NEON_FILES) -- --target=aarch64-linux-gnu -march=armv8-a+crc -std=gnu11 \
		-D_GNU_SOURCE -Isrc $(TIDY_FLAGS)

format: ## Reformats all the code
	@scripts/setup.sh lint
	@clang-format -i $(C_FILES)
	$(PYTHON_BIN)/ruff format --quiet

bench: ## nock beside its peers, into docs/performance.md; ROWS=text prints only the rows whose names hold that text
	@scripts/setup.sh test
	@$(call build,release,$(WITH_PYTHON) -DNOCK_BUILD_BENCH=ON)
	@PYTHONPATH=build/release/python:tests/support $(PYTHON_BIN)/python bench/run.py "$(ROWS)"

clean:
	rm -rf build
