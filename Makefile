# Needs python3, make and Node. Everything else is installed into this folder.

UV := .tools/bin/uv
BIN := .venv/bin
PYTHON_READY := .venv/.ready
NODE_READY := node_modules/.ready
RUNTIME := ts-runtime/dist/index.js

# Many container images set this. The tests start hundreds of Python processes, and without cached
# bytecode each would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo web export script package docs test lint test-node test-python test-pythons test-lowest fuzz chaos bench

demo: export $(RUNTIME)
	$(BIN)/trax-sm replay
	node ts-runtime/scripts/replay.mjs
	$(BIN)/python -m examples.demo
	$(BIN)/python -m examples.permit_demo

web: $(PYTHON_READY) $(NODE_READY)
	npm run build --workspace examples/web
	$(BIN)/uvicorn examples.web.server:app

export: $(PYTHON_READY)
	$(BIN)/trax-sm export

script: $(NODE_READY)
	node ts-runtime/scripts/bundle-pages.mjs

package: $(UV) $(NODE_READY)
	$(UV) build
	npm pack --workspace ts-runtime --pack-destination dist

docs: $(PYTHON_READY) $(NODE_READY)
	$(BIN)/mkdocs build

test: lint docs test-node test-python

lint: $(PYTHON_READY) $(RUNTIME)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check
	$(BIN)/trax-sm export --check
	$(BIN)/trax-sm check
	$(BIN)/trax-sm check examples/lending/system.py

test-node: $(RUNTIME)
	node ts-runtime/scripts/bundle-pages.mjs --check
	npm test

test-python: $(PYTHON_READY) $(RUNTIME) docs
	$(BIN)/pytest -n auto --dist worksteal --cov --cov-report=
	$(BIN)/python -m tests.branch_coverage

# The translator reads source and bytecode positions, which differ between Pythons.
test-pythons: $(UV) $(RUNTIME)
	for version in 3.11 3.12 3.13 3.14; do \
		UV_PROJECT_ENVIRONMENT=.venv-$$version $(UV) run --quiet --frozen --all-extras \
			--python $$version pytest -q tests/authoring tests/machines \
			tests/engine/test_text.py || exit 1; \
	done

# Only our own requirements are held at their lowest versions. The test tools are not.
# The oldest FastAPI's test client is built on httpx, where today's is built on httpx2.
test-lowest: $(UV) $(RUNTIME) docs
	$(UV) venv --quiet --clear .venv-lowest
	$(UV) pip compile --quiet pyproject.toml --extra all --no-deps --resolution lowest-direct \
		--output-file .venv-lowest/lowest.txt
	$(UV) pip install --quiet --python .venv-lowest --constraint .venv-lowest/lowest.txt \
		--editable '.[all]' --group dev --group bench --group docs httpx
	.venv-lowest/bin/pytest -n auto --dist worksteal

fuzz: $(PYTHON_READY) $(RUNTIME)
	$(BIN)/python -m tests.fuzz
	$(BIN)/python -m tests.commits.proofs.trials 0 5000
	$(BIN)/python -m tests.browser.client.simulation

chaos: $(PYTHON_READY)
	$(BIN)/python -m tests.chaos

bench: $(PYTHON_READY) $(RUNTIME)
	$(BIN)/python -m benchmarks

$(UV):
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

$(PYTHON_READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --all-extras --all-groups
	touch $@

$(NODE_READY): package.json package-lock.json
	npm ci
	touch $@

$(RUNTIME): $(NODE_READY) $(shell find ts-runtime/src -type f)
	npm run build
	touch $@
