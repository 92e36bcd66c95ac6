#!/bin/sh
# Creates .venv with the pinned packages and an editable hushsign.
set -eu

uv_version=0.14.0
bootstrap=build/bootstrap

if [ ! -x "$bootstrap/bin/uv" ]; then
    # Debian and Ubuntu ship venv's pip as a package of its own.
    python3 -c 'import ensurepip' 2>/dev/null || tools/apt-install.sh python3-venv
    python3 -m venv "$bootstrap"
    "$bootstrap/bin/python" -m pip install --quiet "uv==$uv_version"
fi

# uv takes a suitable Python from the system, and downloads one when there is none.
[ -x .venv/bin/python ] || "$bootstrap/bin/uv" venv --quiet --seed --clear --python '>=3.11,<3.13' .venv
echo "Installing the pinned Python packages into .venv"
"$bootstrap/bin/uv" pip install --quiet --compile-bytecode --python .venv/bin/python \
    --requirements requirements.lock --editable .
