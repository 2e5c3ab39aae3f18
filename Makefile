PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: install demo test bench lint docs clean
install: .venv/installed

demo: install
	@$(BIN)/python -m demo $(if $(FEED),-- "$(patsubst ~/%,$(HOME)/%,$(FEED))")

test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile

bench: install .venv/peers
	@$(BIN)/python -m benchmarks.interfaces $(if $(FEED),-- "$(patsubst ~/%,$(HOME)/%,$(FEED))")
	@$(BIN)/python -m benchmarks.queries
	@$(BIN)/python -m benchmarks.growth

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python -m docs.generate
	$(BIN)/python -m deploy.grafana

clean:
	rm -rf .venv build dist

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing aiswake and its libraries into .venv; this takes a few minutes, once"
	@$(BIN)/pip install --quiet --disable-pip-version-check '$(TORCH)' --editable '.[dev]'
	@touch $@

.venv/peers: .venv/installed
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[bench]'
	@touch $@
