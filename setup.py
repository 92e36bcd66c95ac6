"""Builds the wheel in an empty folder; pyproject.toml has everything else.

By default setuptools packs all that it finds in build/lib: the output of `make lib`, and C files
that have since been renamed, which the firmware's wildcards would compile.
"""

from tempfile import TemporaryDirectory

from setuptools import setup

with TemporaryDirectory() as folder:
    setup(options={"build": {"build_base": folder}})
