#!/bin/sh
# Installs arm-none-eabi-gcc with newlib, unless both are there.
set -eu

echo '#include <string.h>' | arm-none-eabi-gcc -E - >/dev/null 2>&1 && exit

echo "arm-none-eabi-gcc with newlib is missing."
if command -v apt-get >/dev/null; then
    tools/apt-install.sh gcc-arm-none-eabi libnewlib-arm-none-eabi
elif command -v brew >/dev/null; then
    # The arm-none-eabi-gcc formula comes without newlib; this cask is Arm's own toolchain.
    echo "Installing with Homebrew: gcc-arm-embedded"
    brew install --cask gcc-arm-embedded
else
    echo "Install both with this system's package manager, then run make again." >&2
    exit 1
fi
