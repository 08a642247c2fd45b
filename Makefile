PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# These need a browser, Java, veraPDF or a package index. .ci/run provides them.
NEEDS_TOOLS := tests/browser tests/engines tests/archive/test_pdfa.py tests/test_install.py

# Homebrew's libraries are not on the search path on Apple silicon.
ifeq ($(shell uname),Darwin)
WITH_PANGO := DYLD_FALLBACK_LIBRARY_PATH=$(shell brew --prefix 2>/dev/null)/lib:/usr/lib
endif

.PHONY: demo test test-with-tools lint docs samples bench pango clean

demo: $(VENV)/.installed pango
	$(WITH_PANGO) $(BIN)/reportgen build --config samples/reportgen.toml -o reports/frequent-visits --format html,pdf,md --force
	$(WITH_PANGO) $(BIN)/reportgen build samples/digits.csv --title "Handwritten digits" -o reports/digits --force
	$(WITH_PANGO) $(BIN)/reportgen build samples/party.csv --title "Party identification" -o reports/party --force
	$(WITH_PANGO) $(BIN)/reportgen compare prod=samples/live.csv samples/runs/*/predictions.csv \
		--require "average_precision.change.low>=-0.01" --title "Three runs against production" -o reports/runs --force
	$(WITH_PANGO) $(BIN)/reportgen build samples/retrained.csv --truth frequent --score boosted \
		--threshold flagged=0.2 --tune-on validation --earlier reports/frequent-visits --require "psi<=0.1" \
		--title "Validation of the retrained model" -o reports/validation --force
	$(BIN)/reportgen verify reports/frequent-visits --data samples/frequent_visits.csv
	$(BIN)/reportgen verify reports/runs --data samples/live.csv samples/runs
	$(BIN)/reportgen verify reports/validation --data samples/retrained.csv reports/frequent-visits

test: $(VENV)/.installed-test pango
	$(WITH_PANGO) $(BIN)/python -m pytest -q -n auto $(addprefix --ignore=,$(NEEDS_TOOLS))

test-with-tools: $(VENV)/.installed-test $(VENV)/.installed-dev pango
	$(WITH_PANGO) $(BIN)/python -m pytest -q -n auto --dist loadfile $(NEEDS_TOOLS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed
	$(BIN)/python scripts/generate_docs.py

samples: $(VENV)/.installed-test
	$(BIN)/python samples/make_samples.py

# See docs/speed.md for PEERS, PEER_VENVS, ROWS and REPEATS.
bench: $(VENV)/.installed-bench pango
	$(WITH_PANGO) $(BIN)/python benchmarks/compare.py $(ROWS) $(if $(REPEATS),--repeats $(REPEATS)) \
		$(if $(PEERS),--peers "$(PEERS)") $(if $(PEER_VENVS),--peer-venvs "$(PEER_VENVS)")

pango: $(VENV)/.installed
	@PYTHON_ENVIRONMENT="$(WITH_PANGO)" sh scripts/ensure_pango.sh $(BIN)/python

clean:
	rm -rf .venv build reportgen.egg-info

$(BIN)/python:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'reportgen needs Python 3.11 or later. Name one: make PYTHON=python3.12')"
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
