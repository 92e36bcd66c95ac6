BIN := .venv/bin
INSTALLED := .venv/installed
UV := build/bootstrap/bin/uv

.PHONY: setup lock lib test

setup: $(INSTALLED)
	@tools/setup-toolchain.sh

$(INSTALLED): pyproject.toml requirements.lock
	@tools/setup-python.sh
	@touch $@

lock:
	$(UV) pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
	    --no-header --no-annotate --output-file requirements.lock

lib:
	@$(MAKE) --no-print-directory -f firmware/lib.mk

test: setup
	$(BIN)/pytest --numprocesses auto --dist loadfile
