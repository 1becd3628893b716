# shellcheck shell=bash
# What the other scripts share. Source it.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${PERIOD_SEARCH_TOOLS:-$HOME/.cache/period_search}
# $tools/bin holds only what stands in for a program of the system's that is too old.
PATH=$tools/bin:$PATH:$tools/linters/bin:/usr/sbin

# The default and the sanitized build share the objects that they compile alike.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$root
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() { printf '== %s\n' "$*" >&2; }
have() { command -v "$1" > /dev/null; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# libraries SOURCE: the name, the package and the version of each library that comes from there.
libraries() {
  python3 -c '
import json, sys
for name, library in json.load(sys.stdin).items():
    if sys.argv[1] in library:
        print(name, library[sys.argv[1]], library["version"])' "$1" < "$root/cmake/libraries.json"
}

# configure PRESET [CMAKE OPTION...]
configure() {
  local -r preset=$1
  shift
  cmake -S "$root" --preset "$preset" -DPERIOD_SEARCH_TOOLS="$tools" "$@" >&2
}

# build FOLDER [TARGET]
build() { cmake --build "$1" --target "${2:-all}" >&2; }
