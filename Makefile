PYTHON ?= python3
BIN := .venv/bin
BENCH := .bench/venv/bin
# glibc and Polars keep the memory that one test frees for the next, which halves the time in the kernel.
HEAP := MALLOC_TOP_PAD_=67108864 MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456 \
	_RJEM_MALLOC_CONF=dirty_decay_ms:10000
# Without compiled modules, each of the many processes that the tests start imports several times slower.
PYTEST := env -u PYTHONDONTWRITEBYTECODE OPENBLAS_NUM_THREADS=1 $(HEAP) $(BIN)/python -m pytest --maxprocesses 4 --dist loadgroup
# One more than the cores, since tests wait on disks and on mail servers' delays.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
POT ?= out/reportgen.pot
RELEASE ?= 5e48df3

.PHONY: report test test-fast snapshots messages lint mail docs bench bench-all bench-blind-spots bench-estimates bench-release simulate

report: .venv/.installed  ## Render the example to out/
	$(BIN)/reportgen render examples/report.toml

test: .venv/.developer  ## Run every test
	$(PYTEST) --numprocesses $(WORKERS)

test-fast: .venv/.developer  ## Run the tests that need no server, browser or JVM
	$(PYTEST) --numprocesses auto -m "not service"

snapshots: .venv/.developer  ## Rewrite the snapshots of page one and the findings; then read the diff
	$(BIN)/python -m tests.snapshots.record words

messages: .venv/.installed  ## Extract every marked message, for translators
	mkdir -p $(dir $(POT))
	$(BIN)/pybabel --quiet extract --mapping-file babel.cfg --no-default-keywords -k say -k say_n:1,2 -k N_ -k NC_:1c,2 \
		--add-location file --omit-header --sort-output --output-file $(POT) .

lint: .venv/.developer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

mail: .venv/.installed  ## Run the example job against a local mail server and show what arrived
	$(BIN)/pip install --quiet aiosmtpd
	$(BIN)/python examples/scheduled/show_mail.py

docs: .venv/.installed  ## Rewrite the reference pages and the README's picture
	$(BIN)/python docs/reference.py
	$(BIN)/reportgen render examples/report.toml -o out/report.pdf
	pdftoppm -png -r 100 -singlefile out/report.pdf docs/page-one

bench: .bench/.installed  ## Measure reportgen beside its peers
	$(BENCH)/python -m compileall -q reportgen
	$(BENCH)/python -m benchmarks.speed

bench-all: bench .venv/.developer  ## The same, then every feature, format and engine
	$(BENCH)/python -m benchmarks.wide
	$(BIN)/python -m benchmarks.formats
	$(BIN)/python -m benchmarks.audiences $(RELEASE)
	$(BIN)/python -m benchmarks.cluster_speed
	$(BIN)/python -m benchmarks.cliffs $(RELEASE)
	$(BIN)/python -m benchmarks.scale --features --engines

bench-blind-spots: .venv/.installed .bench/.slices  ## Search for blind spots beside Sliceline and Deepchecks
	$(BIN)/python -m benchmarks.blind_spots .bench/slices/bin/python

bench-estimates: .venv/.installed .bench/.nannyml  ## Judge the estimates for pending rows beside NannyML's
	$(BIN)/python -m compileall -q reportgen
	$(BIN)/python -m benchmarks.estimates .bench/nannyml/bin/python

bench-release: .venv/.installed  ## Time this checkout against the commit RELEASE
	$(BIN)/python -m benchmarks.release $(RELEASE)
	$(BIN)/python -m benchmarks.targets

simulate: .venv/.installed  ## Check the intervals and alarms on data whose truth is known
	$(BIN)/python -m benchmarks.simulation
	$(BIN)/python -m benchmarks.fairness

.venv/.installed: pyproject.toml
	.ci/system-packages report
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.developer: .venv/.installed .ci/system-packages
	.ci/system-packages test
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

.bench/.installed: pyproject.toml benchmarks/requirements.txt
	.ci/system-packages report
	$(PYTHON) -m venv .bench/venv
	$(BENCH)/pip install --quiet --requirement benchmarks/requirements.txt --editable ".[office]"
	touch $@

# Deepchecks imports only with older versions of these libraries.
.bench/.slices:
	$(PYTHON) -m venv .bench/slices
	.bench/slices/bin/pip install --quiet deepchecks==0.19.1 sliceline==0.3.0 "scikit-learn<1.8" "pandas<3" "numpy<2" \
		"setuptools<80" "plotly<6" category-encoders==2.8.1
	touch $@

# On its own, since it pins many libraries. It imports statsmodels without declaring it.
.bench/.nannyml:
	$(PYTHON) -m venv .bench/nannyml
	.bench/nannyml/bin/pip install --quiet nannyml==0.13.1 statsmodels "pandas<3"
	touch $@
