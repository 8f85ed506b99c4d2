# `make help` lists the targets. Each one sets up what it needs.
PYTHON ?= python3
PORT ?= 8000
ADDRESS ?= http://localhost:$(PORT)/
# Relative, so that the folder's path may hold spaces.
BIN := .venv/bin
# Stamps: what builds the book is installed, and so is what tests it.
READY := .venv/.ready
DEV := .venv/.dev
# Most modules are never imported, so each is compiled on its first use, and that must be kept.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/python -m pip install -q --no-compile --prefer-binary -c constraints.txt
DEEP := .cache/deep/bin
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BUILT := _build/.built
SOURCES := book rlheavy _config.yml _toc.yml $(READY)
export PATH := $(CURDIR)/$(BIN):$(PATH)
# The arrays are small, so BLAS threads would only fight the test workers for cores.
export OPENBLAS_NUM_THREADS := 1

.PHONY: help serve book site lab bundle pdf handouts test quick lowest pins lint refresh results deep benchmarks need-npm browser

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/make \1\t\2/p' Makefile | expand -t 18

serve: book ## Build the book and serve it on localhost
	@echo "The book is at http://localhost:$(PORT)/"
	@$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

book: need-npm $(READY) ## Build the site in _build/html, running the chapters that are stale
	@test -f $(BUILT) -a -d _build/html && \
		test -z "$$(find $(SOURCES) -type f ! -path '*/__pycache__/*' -newer $(BUILT))" || $(MAKE) site

# The stamp bears the time of the start, so that an edit made meanwhile is not missed.
site:
	rm -rf _build/html _build/.doctrees $(BUILT)
	mkdir -p _build && touch $(BUILT).part
	$(BIN)/jupyter-book build --warningiserror --keep-going .
	mv $(BUILT).part $(BUILT)

lab: $(READY) ## Open the chapters in JupyterLab
	test -x $(BIN)/jupyter-lab || $(INSTALL) jupyterlab
	$(BIN)/jupyter lab book/index.ipynb

bundle: book ## Zip the site, to run offline, as dist/rlheavy-book.zip
	$(BIN)/python book/_site/bundle.py _build/html dist/rlheavy-book.zip

pdf: book ## Print the book to dist/rlheavy-book.pdf; ADDRESS is where its labs are live
	test -x $(BIN)/playwright || $(INSTALL) playwright
	$(BIN)/python book/_site/pdf.py _build/html dist/rlheavy-book.pdf $(ADDRESS)

handouts: $(READY) ## Write the chapters without solutions or answers to dist/handouts
	$(BIN)/python book/_site/handouts.py dist/handouts book/[0-9]*.ipynb

test: need-npm browser ## Run everything: unit, doc, notebook and browser tests
	$(BIN)/pytest -q -n 2 --dist loadscope --nbval --nbval-current-env book/*.ipynb
	$(MAKE) site
	$(BIN)/pytest -q -n 2 --dist loadscope

quick: $(DEV) ## Run the unit, property and doc tests, but no lab, notebook or browser
	$(BIN)/pytest -q -n 2 --ignore tests/site --ignore tests/book/test_labs.py

lowest: ## Run the unit tests on the lowest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear .cache/lowest
	.cache/lowest/bin/python -m pip install -q --prefer-binary -e . \
		pytest hypothesis pandas distributed docutils 'statsmodels>=0.15' mabwiser polars pyarrow nbformat scikit-learn \
		$$(sed -n '/^dependencies/,/^\[tool/p' pyproject.toml | grep -o '[a-z-]*>=[0-9.]*' | sed 's/>=/==/')
	.cache/lowest/bin/python -m pytest -q --ignore tests/site $(TESTS)

pins: $(DEV) ## Write the installed versions to constraints.txt
	mkdir -p .cache
	{ head -1 constraints.txt; $(BIN)/python -m pip freeze --exclude-editable; } > .cache/pins
	mv .cache/pins constraints.txt

lint: $(DEV) ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: $(READY) ## Store new text outputs of NOTEBOOKS; with SEED=n, only try their claims
	$(BIN)/python book/_site/refresh.py $(if $(SEED),--seed $(SEED)) $(or $(NOTEBOOKS),book/*.ipynb)

results: $(DEV) ## Rerun the large experiments, or those in NAMES
	cd book && python -m experiments $(NAMES)

# PyPI's build of PyTorch for Linux brings gigabytes of CUDA, so ask for the CPU build first.
deep: ## Run chapter 21's recipe in Stable-Baselines3, and race it against the stock DQN
	test -x $(DEEP)/pip || $(PYTHON) -m venv $(dir $(DEEP))
	$(DEEP)/python -m pip install -q --no-deps --retries 1 --index-url $(TORCH_INDEX) $$(grep ^torch requirements-deep.txt)
	$(DEEP)/python -m pip install -q --prefer-binary -c constraints.txt -r requirements-deep.txt
	cd book && ../$(DEEP)/python -m experiments stable_baselines

benchmarks: book browser ## Measure speed and memory
	for script in benchmarks/[a-z]*.py; do $(BIN)/python $$script || exit 1; done

need-npm:
	@command -v npm >/dev/null || { echo "npm is missing: install Node.js 20 or later."; exit 1; }

browser: $(DEV)
	@$(BIN)/python tests/site/harness.py

$(READY): requirements.txt constraints.txt pyproject.toml
	@$(PYTHON) -c 'import sys, ensurepip; sys.exit(not 11 <= sys.version_info[1] <= 14)' 2>/dev/null || \
		{ echo "Python 3.11 to 3.14, with venv, is missing: install it or set PYTHON."; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) -r requirements.txt
	touch $@

$(DEV): $(READY) requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	touch $@
