# A front to CMake, which describes the build.
#
#   make            builds the command and the libraries into build/
#   make demo       scores the strategies, and runs a real program on the drop-in
#   make test       runs the quick tests
#   make test-all   adds the slow tests, and the quick ones under ASan and UBSan
#   make lint       checks the format, the layers, the warnings and the linters' findings
#   make bench      races snug against its peers; BENCH_FLAGS=--help lists the choices
#   make install    installs under PREFIX
#   make package    makes a Debian package and a tarball in build/
#   make clean      removes what was built
#
# demo, test, test-all, lint, bench and package first install the Debian packages that they lack.

PREFIX ?= /usr/local
export CMAKE_GENERATOR ?= Ninja

# $(call build,FOLDER,OPTIONS)
build = cmake -B $(1) --log-level=WARNING $(2) && cmake --build $(1)
CTEST = ctest --output-on-failure --no-tests=error --parallel $(shell nproc)

.PHONY: all demo test test-all lint bench install package clean
.NOTPARALLEL:

all:
	$(call build,build)

demo:
	@scripts/install-packages build
	$(call build,build)
	build/snug score --strategy all
	build/snug compare -- perl bench/programs/index.pl

test:
	@scripts/install-packages build test
	$(call build,build,-DSNUG_BUILD_TESTS=ON)
	$(CTEST) --test-dir build --label-exclude slow

test-all:
	@scripts/install-packages build test test-all bench package
	$(MAKE) test
	$(CTEST) --test-dir build --label-regex slow
	$(call build,build-sanitize,-DSNUG_BUILD_TESTS=ON -DSNUG_SANITIZE=ON)
	$(CTEST) --test-dir build-sanitize --label-exclude slow

lint:
	@scripts/install-packages build test lint
	scripts/lint

bench:
	@scripts/install-packages build test bench
	$(call build,build,-DSNUG_BUILD_TESTS=ON)
	bench/run.py $(BENCH_FLAGS)

# CMake makes folders by the umask, and everyone must be able to enter these.
install: all
	umask 022 && cmake --install build --prefix "$(PREFIX)"

package:
	@scripts/install-packages build package
	$(call build,build)
	umask 022 && cd build && cpack

clean:
	rm -rf build build-gcc build-clang build-sanitize
