#!/bin/sh
# Installs clang, its libFuzzer and LLVM's coverage tools, unless all are there. With --check it
# only tells, by its status.
set -eu

probe='int LLVMFuzzerTestOneInput(void) { return 0; }'
if command -v llvm-cov >/dev/null && command -v llvm-profdata >/dev/null &&
    echo "$probe" | clang -fsanitize=fuzzer,address -xc - -o /dev/null 2>/dev/null; then
    exit 0
fi
[ "${1:-}" != --check ] || exit 1

echo "clang with libFuzzer, or llvm-cov, is missing."
if ! command -v apt-get >/dev/null; then
    echo "Install LLVM's clang, compiler-rt and tools, then run make again." >&2
    exit 1
fi
tools/apt-install.sh clang libclang-rt-dev llvm
