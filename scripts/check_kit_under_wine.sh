#!/usr/bin/env bash
# Installs the students' kit into Windows' own Python, under Wine, and uses it as a student would.
# It needs micromamba and Debian's `wine` and `wine64`. With `gcc-mingw-w64-x86-64-win32` it also tries a program in C.
# Usage: check_kit_under_wine.sh [FOLDER]. Windows' Python is kept in the FOLDER, which makes the next run quicker.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
bin=$checkout/.venv/bin
work=$(mktemp -d)
home=$(realpath -m "${1:-$work}")
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml='
trap 'kill $(jobs -p) 2>/dev/null || true; wineserver -k || true; wait; rm -rf "$work"' EXIT

mkdir -p "$home"
[ -d "$home/python" ] || micromamba create --quiet --yes -p "$home/python" --platform win-64 -c conda-forge python=3.11
[ -d "$WINEPREFIX" ] || wine winecfg -v win10
export WINEPATH="Z:$home/python;Z:$home/python/Library/bin"

mkdir "$work/Zoë's work" && cd "$work/Zoë's work"
wheel=$("$bin/dicecup" kit)
"$bin/python" -m pip download --quiet --disable-pip-version-check --dest wheels \
  --platform win_amd64 --python-version 3.11 --only-binary=:all: "$wheel"

# Python under Wine cannot use a file or a terminal of Linux's as a standard stream, so each is a pipe.
windows() { true | wine "$@" 2> >(cat >&2) | tr -d '\r'; }
kit() { windows student/Scripts/dicecup-kit.exe "$@"; }
expect() { # STATUS TEXT COMMAND...
  local status=0
  "${@:3}" >output 2>&1 || status=$?
  if [ "$status" = "$1" ] && grep -qaF -- "$2" output; then
    echo "ok    ${*:3}"
  else
    echo "FAIL  ${*:3}: exited with $status; expected $1 and '$2'" && cat output && exit 1
  fi
}
moves() { "$bin/python" -c 'import json, sys; print([[move["move"] for move in each["moves"]] for each in json.load(sys.stdin)["matches"]])'; }

windows "$home/python/python.exe" -m venv student
expect 0 "Successfully installed" windows student/Scripts/python.exe -m pip install --no-index --find-links wheels "$wheel"

cp "$checkout/examples/greedy.py" "$checkout/tests/support/plays.py" .
diff <(windows student/Scripts/python.exe plays.py 3) <("$bin/python" plays.py 3)
echo "ok    the rules say what the compiled ones do"
same=(play greedy.py random --pairs 2 --seed 'the same seed on both systems')
"$bin/dicecup" "${same[@]}" --no-luck >/dev/null
diff <(kit "${same[@]}" --json | moves) <("$bin/dicecup" export 1 | sed '1s/^/{"matches": [/; $!s/$/,/; $s/$/]}/' | moves)
echo "ok    the matches are those of dicecup play"

mkdir folder engine
echo 'def pick(plays): return plays[0]' >folder/random.py
printf 'import random\ndef choose(turn): return random.pick(turn.legal)\n' >folder/bot.py
cat >engine/main.py <<'PYTHON'
import json, sys
print("ready", flush=True)
for line in sys.stdin:
    print(json.loads(line)["legal"][0]["move"], flush=True)
PYTHON
printf 'command = "python3 main.py"\nbuild = "echo built > note.txt"\n' >engine/dicecup.toml
echo 'def choose(turn): return 1 / 0' >raises.py
printf 'import os\ndef choose(turn): os._exit(3)\n' >dies.py
cat >hangs.py <<'PYTHON'
import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", "left-behind"])
def choose(turn):
    while True:
        pass
PYTHON
cat >is_killed.py <<'PYTHON'
import subprocess, time, psutil
kit = subprocess.Popen(["student/Scripts/dicecup-kit.exe", "play", "hangs.py", "--move-time", "60"])
while not any("left-behind" in each.cmdline() for each in psutil.Process().children(recursive=True)):
    time.sleep(0.5)
started = psutil.Process().children(recursive=True)
kit.kill()
print(psutil.wait_procs(started, 10)[1] or "none is left")
PYTHON

expect 0 "ok    Reconnecting" kit check greedy.py
expect 0 "ok    Reconnecting" kit check '.\folder'
expect 0 "ok    Reconnecting" kit check engine
expect 0 '"ending":"played"' kit play 'program:command=python .\main.py,dir=engine' simple --pairs 1 --json
expect 0 "points a match" windows student/Scripts/python.exe -m dicecup_kit play "Z:${PWD//\//\\}\\folder" --game nim
cp greedy.py 'my bot.py' && "$bin/python" -m zipfile -c hand-in.zip 'my bot.py'
expect 0 "points a match" kit play hand-in.zip simple --pairs 1 --rules match-1
expect 0 "ok    Whether to take a double" kit check greedy.py --rules cube
expect 2 "There is no file or folder" kit check 'C:\no\such\folder'
expect 1 "ZeroDivisionError: division by zero (raises.py, line 1)" kit check raises.py
expect 0 "exited with status 3" kit play dies.py --pairs 1
expect 0 "It did not answer within 200 ms" kit play hangs.py --pairs 1 --move-time 0.2
expect 0 "none is left" windows student/Scripts/python.exe is_killed.py
if command -v x86_64-w64-mingw32-gcc >/dev/null; then
  mkdir native && echo "command = '.\\bot'" >native/dicecup.toml
  # Windows has no line buffering.
  sed 's/_IOLBF/_IONBF/' "$checkout/examples/c_bot/bot.c" | x86_64-w64-mingw32-gcc -O2 -o native/bot.exe -x c -
  expect 0 "ok    Reconnecting" kit check native
fi

export DICECUP_ADMIN_TOKEN DICECUP_URL
DICECUP_ADMIN_TOKEN=$(head -c 24 /dev/urandom | base64)
coproc { exec "$bin/dicecup" serve --db arena.db --port 0 --json 2>/dev/null; }
read -r address <&"${COPROC[0]}"
DICECUP_URL=$("$bin/python" -c 'import json, sys; print(json.loads(sys.argv[1])["url"])' "$address")
linux_token=$("$bin/dicecup" bot register linux 2>/dev/null)
windows_token=$("$bin/dicecup" bot register windows 2>/dev/null)
DICECUP_TOKEN=$linux_token "$bin/dicecup" bot run random 2>/dev/null &
DICECUP_TOKEN=$windows_token kit run greedy.py 2>/dev/null &
"$bin/dicecup" tournament create windows linux --pairs 2 --no-luck --wait >/dev/null
[ "$("$bin/dicecup" export 1 --db arena.db | grep -c '"ending":"played"')" = 4 ]
echo "ok    kit run played four matches on an arena"
