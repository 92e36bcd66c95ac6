#!/bin/sh
# Installs the named Debian packages, saying so first.
set -eu

sudo=sudo
[ "$(id -u)" -ne 0 ] || sudo=
echo "Installing with ${sudo:+sudo }apt-get: $*"
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
