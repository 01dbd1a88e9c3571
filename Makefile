# Every target sets up what it needs from python3, make and the package index.

VENV := .venv
BIN := $(VENV)/bin
UV := $(or $(shell command -v uv),.uv/bin/uv)
PACKAGES := cli kubeflow pipeline components serving modules
DATA ?= ../shared/data
BASELINE ?= ../shared/baseline
# Each worker loads TensorFlow, and makes its own models for the files that it is given.
SIDE_BY_SIDE ?= --numprocesses auto --maxprocesses 4 --dist loadfile

# TFX 1.21's wheels need glibc 2.39 or Apple silicon.
STACK ?= $(shell python3 -c "import platform as p; v = p.libc_ver()[1]; \
	print('1.16' if v and tuple(map(int, v.split('.')[:2])) < (2, 39) else '1.21')")

.PHONY: demo install test test-fast lint test-newer test-workers test-flink test-cluster bench

demo: install
	$(BIN)/textmill run sample --no-tune --workspace demo-workspace
	@echo
	$(BIN)/textmill predict "What a wonderful community" "This update is terrible" --workspace demo-workspace

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml setup.py constraints/tfx-$(STACK).txt | $(UV)
	$(UV) venv --quiet --allow-existing --python 3.11 $(VENV)
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python \
		--constraints constraints/tfx-$(STACK).txt --editable '.[test]'
	$(BIN)/python -m textmill.pipeline.precompile
	touch $@

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv

test: install
	$(BIN)/pytest $(SIDE_BY_SIDE) $(TESTS)

test-fast: install
	$(BIN)/pytest $(SIDE_BY_SIDE) --dist worksteal -m "not slow" $(TESTS)

# mypy needs the folders under their installed names, so it runs beside a link called textmill.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	beside=$$(mktemp -d) && ln -s "$(CURDIR)" $$beside/textmill && cd $$beside && \
		"$(CURDIR)/$(BIN)/mypy" --config-file textmill/pyproject.toml \
		--cache-dir "$(CURDIR)/.mypy_cache" $(addprefix -p textmill.,$(PACKAGES)); \
		status=$$?; rm $$beside/textmill; rmdir $$beside; exit $$status

# The same suite on TFX 1.21, even where glibc is older than its wheels.
test-newer: | $(UV)
	python3 .ci/newer_stack.py $(UV)
	.venv-1.21/bin/python -m pytest $(SIDE_BY_SIDE) $(TESTS)

# Beam's steps on worker processes, and on Flink, each compared with the local run. They listen on
# every interface, so the scripts put themselves in a network namespace that has only loopback.
test-workers: install
	$(BIN)/python tests/engines/compare.py processes

test-flink: install .cache/job-server/installed
	$(BIN)/python tests/engines/compare.py flink

test-cluster: install .cache/flink/installed .cache/flink-worker/installed
	UV=$(abspath $(UV)) $(BIN)/python tests/engines/cluster.py $(DATA) $(CASES)

.cache/job-server/installed: tests/engines/pom.xml
	rm -rf $(@D)
	mvn --batch-mode --quiet --file $< dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/$(@D)"
	touch $@

# Flink's own Python packages hold its whole distribution. It gets Beam's jars beside its own.
.cache/flink/installed: .cache/job-server/installed | install
	rm -rf $(@D)
	$(UV) pip install --quiet --python $(BIN)/python --no-deps --target $(@D) \
		apache-flink==1.20.3 apache-flink-libraries==1.20.3
	find $(<D) -name '*.jar' ! -name 'flink-*' ! -name 'slf4j-*' -exec cp {} $(@D)/pyflink/lib ';'
	touch $@

# What Beam's image for Python workers starts with. The shipped package brings the rest.
.cache/flink-worker/installed: constraints/tfx-$(STACK).txt | $(UV)
	$(UV) venv --quiet --clear --python 3.11 $(@D)
	$(UV) pip install --quiet --python $(@D)/bin/python --constraints $< apache-beam setuptools
	touch $@

# The encoder peers bring PyTorch, so they get an environment of their own.
.venv-peers/installed: | $(UV)
	$(UV) venv --quiet --allow-existing --python 3.11 .venv-peers
	$(UV) pip install --quiet --python .venv-peers/bin/python \
		sentence-transformers==6.3.0 onnxruntime==1.32.0 'tokenizers<1'
	touch $@

bench: install .venv-peers/installed
	$(UV) pip install --quiet --python $(BIN)/python --constraints constraints/tfx-$(STACK).txt \
		--editable '.[bench]'
	$(BIN)/python -m benchmarks --data $(DATA) --baseline $(BASELINE) \
		--peers .venv-peers/bin/python $(ONLY)
