#!/usr/bin/env bash
# Installs the last commit from its git URL, far from the checkout, and runs the demo and the pages there.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# The long steps give way to the tests that .ci/run has beside them. The arena must not, since requests have a time limit.
nice -n 19 "${PYTHON:-python3}" -m venv venv
nice -n 19 venv/bin/pip install --quiet --disable-pip-version-check -c "$checkout/constraints.txt" "git+file://$checkout"
nice -n 19 venv/bin/dicecup demo
for tournament in 1 2 3; do
  nice -n 19 venv/bin/dicecup verify "$tournament"
done

# The pages' files must have come along.
coproc { exec env DICECUP_ADMIN_TOKEN="$(head -c 24 /dev/urandom | base64)" venv/bin/dicecup serve --port 0 --json; }
arena=$COPROC_PID
trap 'kill "$arena"; wait "$arena"; rm -rf "$folder"' EXIT
read -r address <&"${COPROC[0]}"
venv/bin/python - "$address" <<'PYTHON'
import json, sys, httpx
for path in "/", "/tournaments/1", "/tournaments/1/pairs/0", "/timing", "/static/replay.js":
    httpx.get(json.loads(sys.argv[1])["url"] + path, trust_env=False, timeout=60).raise_for_status()
PYTHON
