#!/usr/bin/env bash
# Compiles a copy of the kernels with AddressSanitizer, and runs their tests on it. Needs GCC on Linux.
set -euo pipefail
python=$(realpath --no-symlinks "$1")
copy=build/asan
mkdir -p "$copy"
tar -c --exclude='*.so' --exclude=__pycache__ protocol bots server migrations tests examples setup.py pyproject.toml \
  README.md LICENSE | tar -x -C "$copy"
cd "$copy"

CFLAGS="-fsanitize=address -fno-omit-frame-pointer" LDFLAGS=-fsanitize=address \
  "$python" setup.py --quiet build_ext --inplace

export PYTHONPATH="$PWD/protocol:$PWD/bots" PYTHONMALLOC=malloc
export ASAN_OPTIONS=detect_leaks=0 # CPython frees little when it exits
# The C++ library too, or the first exception that OpenSpiel throws stops the sanitizer.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)"
export LD_PRELOAD
"$python" -c 'import dicecup_bots.search.star as kernel; assert b"__asan_" in open(kernel.__file__, "rb").read()'
# GNU Backgammon does not start with the sanitizer preloaded.
"$python" -m pytest --quiet --numprocesses=2 tests/protocol/games tests/bots/{search,parallel,backgammon,nim} \
  tests/server/referee/test_packed_turn.py -k "not own_weights and not as_gnu_backgammon_judges"
