PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: run test test-full interop platforms installs bench sweep lint format screenshots references snapshots pin

run: $(READY) ## The workbench, on a throw-away demo store
	$(BIN)/aidememo demo

test: lint ## Lint, types, import contracts and the quick tests
	$(BIN)/pytest -q -n auto

test-full: test platforms ## Also installs, crash loops and the store's tests on PostgreSQL
	$(BIN)/pytest -q -n auto -m slow

interop: $(READY) ## Real agents, AideMemo's own packages, shells and nginx; needs Node.js
	$(BIN)/pytest -q -n auto -m interop

platforms: $(READY) ## The types, as they are on macOS and Windows
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

installs: $(READY) ## Every way to install, each checked by use; needs Python 3.11 and 3.13 on PATH
	$(BIN)/python -m tests.story.installs

sweep: $(READY) ## Time every tool, command, SDK method and key, at up to a million facts
	$(BIN)/python -m tests.benchmarks.sweep

bench: $(READY) ## Speed and search quality beside the peers; docs/performance.md names the data
	$(BIN)/python -m compileall -q aidememo_tui store mcp_bridge themes
	$(BIN)/python -m tests.benchmarks.speed
	$(BIN)/python -m tests.benchmarks.stdio
	$(BIN)/python -m tests.benchmarks.workbench
	$(BIN)/python -m tests.benchmarks.startup
	$(BIN)/python -m tests.benchmarks.daemon
	$(BIN)/python -m tests.benchmarks.load
	$(BIN)/python -m tests.benchmarks.replica
	$(BIN)/python -m tests.benchmarks.digests
	$(BIN)/python -m tests.benchmarks.curation
	$(BIN)/python -m tests.benchmarks.importing
	$(BIN)/python -m tests.benchmarks.behavior
	$(BIN)/python -m tests.benchmarks.guard
	$(BIN)/python -m tests.benchmarks.patterns
	$(BIN)/python -m tests.benchmarks.soak 20
	$(BIN)/python -m tests.benchmarks.likeness
	$(BIN)/python -m tests.benchmarks.learning
	$(BIN)/python -m tests.benchmarks.known_item
	$(BIN)/python -m tests.benchmarks.changed_values
	$(BIN)/python -m tests.benchmarks.changed_code
	$(if $(LOCOMO),$(BIN)/python -m tests.benchmarks.recall $(LOCOMO))
	$(if $(RETRIEVAL),$(BIN)/python -m tests.benchmarks.retrieval $(RETRIEVAL))
	$(if $(HISTORY),$(BIN)/python -m tests.benchmarks.history $(HISTORY))
	$(if $(DOCUMENTS),$(BIN)/python -m tests.benchmarks.documents $(DOCUMENTS))

lint: $(READY)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

screenshots: $(READY) ## Redraw screenshots/ from the demo
	$(BIN)/python -m tests.generators.screenshots

references: $(READY) ## Regenerate the references of commands, tools, keys and settings
	$(BIN)/python -m tests.generators.references
	$(BIN)/python -m tests.generators.greetings
	$(BIN)/python -m tests.generators.key_reference
	$(BIN)/python -m tests.generators.settings_reference

snapshots: references ## Accept the workbench's current look
	$(BIN)/pytest -q -m '' tests/tui -k looks_as_it_did --snapshot-update

pin: $(READY) ## Record the installed versions
	$(BIN)/python -m pip install --quiet hatchling
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
