PYTHON ?= python3
BIN = .venv/bin
# The one release that is tested. Any release from the extra's lower bound up should work.
TORCH = torch==2.13.0
EXTRAS = dask,documents,encoder,nlp,s3,sentence-transformers,spacy,spark,teacher,torch,workbench

.PHONY: demo test lowest lint docs bench parity peers

demo: .venv/core  ## label the example tickets
	$(BIN)/freedive label examples/demo/tickets.csv --rules examples/demo/rules.toml --truth team -o out

test: .venv/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup

lowest:  ## the core's tests, at the lowest declared version of each dependency
	$(PYTHON) -m venv --clear .peers/lowest
	.peers/lowest/bin/pip install -q . pytest pytest-xdist hypothesis xlsxwriter \
		$$(sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml)
	OMP_NUM_THREADS=1 .peers/lowest/bin/pytest -q -n 2 -k 'not network and not encoder' \
		tests/analysis tests/cli tests/corpus tests/labeling tests/ml tests/models tests/pipeline \
		tests/storage tests/votes

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev
	$(BIN)/mkdocs build --strict

bench: .venv/dev peers  ## needs FREEDIVE_DATA: see docs/benchmarks.md
	$(BIN)/python -m compileall -q src  # as an install does, and as the peers are
	$(BIN)/python benchmarks/run.py

parity: .venv/dev peers
	$(BIN)/python benchmarks/parity/run.py

peers: .peers/documents/ready .peers/snorkel/ready .peers/quantgov/ready

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/core
	$(BIN)/pip install -q 'pip>=25.1'
	$(BIN)/pip install -q $(TORCH) -e '.[$(EXTRAS)]' --group dev
	touch $@

# flippers pins a scikit-learn that fails with NumPy 2.
.peers/snorkel/ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q $(TORCH) snorkel crowd-kit ppi-python sentence-transformers spacy pyspark 'dask[dataframe,distributed]'
	$(@D)/bin/pip install -q --no-deps flippers
	touch $@

.peers/documents/ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q 'markitdown[docx,pdf]' pypdf python-docx
	touch $@

# QuantGov downloads data at import if NLTK is installed, so it has an environment without it.
.peers/quantgov/ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q decorator joblib requests textstat==0.7.3 'setuptools<80' scikit-learn pandas
	$(@D)/bin/pip install -q --no-deps quantgov
	touch $@
