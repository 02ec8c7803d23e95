#!/usr/bin/env bash
# Installs the last commit from its git URL, far from the checkout, and runs the demo there.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

"${PYTHON:-python3}" -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check -c "$checkout/constraints.txt" "git+file://$checkout"
venv/bin/dicecup demo
for tournament in 1 2 3; do
  venv/bin/dicecup verify "$tournament"
done
