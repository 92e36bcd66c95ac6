#!/bin/sh
# Installs arm-none-eabi-gcc with newlib, unless both are there. With --check it only says how.
set -eu

echo '#include <string.h>' | arm-none-eabi-gcc -E - >/dev/null 2>&1 && exit

packages="gcc-arm-none-eabi libnewlib-arm-none-eabi"
# The arm-none-eabi-gcc formula comes without newlib; this cask is Arm's own toolchain.
cask=gcc-arm-embedded

missing() {
    echo "arm-none-eabi-gcc with newlib is missing; $1" >&2
    exit 1
}

if command -v apt-get >/dev/null; then
    [ "${1:-}" != --check ] || missing "run: sudo apt-get install $packages"
    tools/apt-install.sh $packages
elif command -v brew >/dev/null; then
    [ "${1:-}" != --check ] || missing "run: brew install --cask $cask"
    echo "Installing with Homebrew: $cask"
    brew install --cask "$cask"
else
    missing "install both with this system's package manager"
fi
