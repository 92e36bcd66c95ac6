#!/bin/sh
# Installs hushsign as a user would, with pip and today's dependencies, and uses it away from the
# checkout. Usage: check-install.sh PYTHON SOURCE, where SOURCE is anything that pip can install.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
home="$scratch/a home"

"$1" -m venv "$home/venv"
"$home/venv/bin/python" -m pip install --quiet "$2"
cd "$home"

# No cache, setting or Python path of the checkout's is inherited.
hushsign() {
    echo "+ hushsign $*"
    env -i HOME="$home" PATH="$PATH" "$home/venv/bin/hushsign" "$@"
}

echo "firmware 1.2" > message
hushsign build
hushsign build --library cortex-m4f --out lib
hushsign keygen --out key.pem --pub pub.pem
hushsign sign --key key.pem --in message --out message.sig
hushsign verify --key pub.pem --in message --sig message.sig
hushsign bench --shares 2 --plot cycles.png
hushsign capture sec-and --traces 1000 --out and.zarr
hushsign tvla and.zarr

status=0
hushsign tvla sec-and --traces 1000 --control no-masks --report and.html || status=$?
[ "$status" -eq 1 ] || { echo "With masks off, tvla must find a leak." >&2; exit 1; }
