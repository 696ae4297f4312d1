PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
KERNEL := $(wildcard src/acierto/_kernel/c/*)

.PHONY: demo test test-engines test-kernel test-wheel lint docs bench coverage

demo: $(VENV)/has-acierto examples/campaign.csv
	$(BIN)/acierto evaluate examples/clients.csv
	$(BIN)/acierto evaluate examples/campaign.csv --by region
	$(BIN)/acierto decide examples/campaign.csv --gain 60 --cost 5

# The second run repeats, on the NumPy kernel, every test whose outcome could depend on it.
test: $(VENV)/has-test
	$(BIN)/pytest -q -n auto
	ACIERTO_KERNEL=numpy $(BIN)/pytest -q -n auto --ignore tests/report \
		--ignore tests/test_docs.py --ignore tests/test_advice.py

test-engines: $(VENV)/has-test $(VENV)/has-engines
	$(BIN)/pytest -q -m engine

test-kernel: $(VENV)/has-test
	.ci/sanitize $(BIN)/python

test-wheel: $(VENV)/has-test
	.ci/wheel $(BIN)/python

lint: $(VENV)/has-test $(VENV)/has-engines $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src

docs: $(VENV)/has-acierto
	$(BIN)/python docs/make_tables.py

bench: $(VENV)/has-test $(VENV)/has-engines $(VENV)/has-bench
	$(BIN)/python -m benchmarks $(ONLY)

coverage: $(VENV)/has-test $(VENV)/has-bench
	$(BIN)/python -m benchmarks coverage

examples/campaign.csv: examples/make_campaign.py | $(VENV)/has-acierto
	$(BIN)/python examples/make_campaign.py

$(VENV)/has-acierto: pyproject.toml setup.py $(KERNEL)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/has-%: pyproject.toml | $(VENV)/has-acierto
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@
