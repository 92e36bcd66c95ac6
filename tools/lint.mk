# Formatters and linters. ONLY= narrows them to some files or folders.

ONLY ?= analysis capture cli examples firmware gadgets hushsign masking notebooks setup.py \
	shuffle tests tools
C_FILES = $(sort $(shell find $(ONLY) -name '*.[ch]'))
# Never empty, or ruff would take the whole tree.
PYTHON_PATHS = $(filter-out %.c %.h %.S,$(ONLY)) pyproject.toml

.PHONY: lint lint-python lint-links lint-imports lint-types lint-c lint-c-format
.PHONY: tidy-target tidy-host tidy-tiny format

lint: lint-python lint-imports lint-types lint-c ## check format, lint, imports and types

format: $(INSTALLED) ## format all Python and C in place
	$(BIN)/ruff check --quiet --select I --fix $(PYTHON_PATHS)
	$(BIN)/ruff format --quiet $(PYTHON_PATHS)
	@$(if $(C_FILES),$(BIN)/clang-format -i $(C_FILES))

lint-python: $(INSTALLED)
	$(BIN)/ruff format --check $(PYTHON_PATHS)
	$(BIN)/ruff check $(PYTHON_PATHS)

# mypy and import-linter find modules by path, so they get links that spell the installed layout.
LINKS := build/typing
lint-links:
	@rm -rf $(LINKS) && mkdir -p $(LINKS)/hushsign
	@cd $(LINKS)/hushsign && ln -s $(addprefix ../../../,analysis capture cli hushsign/*.py*) .
	@ln -s ../../tools ../../examples $(LINKS)

lint-imports: $(INSTALLED) lint-links
	cd $(LINKS) && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml

lint-types: $(INSTALLED) lint-links
	cd $(LINKS) && ../../$(BIN)/mypy --config-file ../../pyproject.toml \
	    --cache-dir ../../.mypy_cache --package hushsign --package tools --package examples
	$(BIN)/mypy --explicit-package-bases $$(find firmware gadgets masking -name '*.py')

lint-c: lint-c-format $(addprefix tidy-,target host tiny $(addprefix profile-,plain leveled hardened))

lint-c-format: $(INSTALLED)
	@$(if $(C_FILES),$(BIN)/clang-format --dry-run --Werror $(C_FILES))

# clang-tidy sees each file once, in a build of ML-DSA-65 that contains it.
TIDY_FILES = $(filter %.c,$(C_FILES))
profile_files = $(filter $(foreach name,$1,firmware/signer/$(name)/% \
	firmware/target/attacks/$(name).c),$(TIDY_FILES))
TARGET_FILES = $(filter examples/% firmware/boards/% firmware/controls/% firmware/target/% \
	$(wildcard masking/armv7m/* firmware/core/armv7m/* firmware/core/m4/*),\
	$(filter-out $(call profile_files,plain leveled),$(TIDY_FILES)))
HOST_FILES = $(filter-out $(call profile_files,plain tiny leveled hardened) $(TARGET_FILES),\
	$(TIDY_FILES))
TINY_FILES = $(call profile_files,tiny) \
	$(filter firmware/signer/sign.c firmware/signer/verify.c,$(TIDY_FILES))
TIDY = --silent --keep-going -f firmware/lib.mk -f tools/tidy.mk tidy OUT=build/lint

tidy-target: setup
	@$(MAKE) $(TIDY) CPU=cortex-m4f PROFILE=masked FILES='$(TARGET_FILES)'

tidy-host: $(INSTALLED)
	@$(MAKE) $(TIDY) CPU=host PROFILE=masked FILES='$(HOST_FILES)'

tidy-tiny: $(INSTALLED)
	@$(MAKE) $(TIDY) CPU=host PROFILE=plain MEMORY=small FILES='$(TINY_FILES)'

tidy-profile-%: $(INSTALLED)
	@$(MAKE) $(TIDY) CPU=host PROFILE=$* FILES='$(call profile_files,$*)'
