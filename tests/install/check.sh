#!/usr/bin/env bash
# check.sh WHEEL_OR_URL: installs it as a user would, far from the checkout, and tries it there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
unset PYTHONPATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --no-compile "$@"
"$scratch/venv/bin/python" -I -W error "$here/check_installed.py"
