# Formatters and linters. ONLY= narrows them to some files or folders.

ONLY ?= analysis capture cli firmware gadgets hushsign masking notebooks tests tools
C_FILES = $(sort $(shell find $(ONLY) -name '*.[ch]'))
# Never empty, or ruff would take the whole tree.
PYTHON_PATHS = $(filter-out %.c %.h %.S,$(ONLY)) pyproject.toml
TIDY_GOALS = $(addprefix tidy/,$(filter %.c,$(C_FILES)))

.PHONY: lint lint-python lint-types lint-c format

lint: lint-python lint-types lint-c ## check the format, lint and types of all Python and C

format: $(INSTALLED) ## format all Python and C in place
	$(BIN)/ruff check --quiet --select I --fix $(PYTHON_PATHS)
	$(BIN)/ruff format --quiet $(PYTHON_PATHS)
	@$(if $(C_FILES),$(BIN)/clang-format -i $(C_FILES))

lint-python: $(INSTALLED)
	$(BIN)/ruff format --check $(PYTHON_PATHS)
	$(BIN)/ruff check $(PYTHON_PATHS)

# mypy finds modules by path alone, so it gets links that spell the installed layout.
TYPING_TREE := build/typing/hushsign
lint-types: $(INSTALLED)
	@rm -rf $(TYPING_TREE) && mkdir -p $(TYPING_TREE)
	@cd $(TYPING_TREE) && ln -s $(addprefix ../../../,analysis capture cli hushsign/*.py*) .
	@ln -sfn ../../tools $(dir $(TYPING_TREE))
	cd $(dir $(TYPING_TREE)) && ../../$(BIN)/mypy --config-file ../../pyproject.toml \
	    --package hushsign --package tools
	$(BIN)/mypy --explicit-package-bases $$(find firmware gadgets masking -name '*.py')

lint-c: setup
	@$(if $(C_FILES),$(BIN)/clang-format --dry-run --Werror $(C_FILES))
	@$(if $(TIDY_GOALS),$(MAKE) --no-print-directory --keep-going $(TIDY_GOALS))

# clang-tidy sees each file as a build of ML-DSA-65 would, masked wherever it can be.
ARM_FILES := firmware/boards/% firmware/controls/% firmware/target/% tests/board/%
TIDY_PROFILE = $(if $(filter firmware/signer/plain/%,$*),plain,masked)
TIDY_CPU = $(if $(filter $(ARM_FILES),$*)$(findstring /armv7m/,$*)$(findstring /m4/,$*),cortex-m4f,host)

tidy/%:
	@$(MAKE) --no-print-directory -f firmware/lib.mk -f tools/tidy.mk tidy \
	    CPU=$(TIDY_CPU) PROFILE=$(TIDY_PROFILE) OUT=build/lint FILE=$*
