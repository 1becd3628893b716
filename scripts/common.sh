# shellcheck shell=bash
# What the other scripts share. Source it.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${PERIOD_SEARCH_TOOLS:-$HOME/.cache/period_search}
PATH=$PATH:$tools/boinc/usr/bin:$tools/linters/bin:/usr/sbin

say() { printf '== %s\n' "$*" >&2; }
have() { command -v "$1" > /dev/null; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# configure FOLDER [CMAKE OPTION...]
configure() {
  local -r folder=$1
  shift
  cmake -S "$root" -B "$folder" -GNinja -DPERIOD_SEARCH_TOOLS="$tools" \
    -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@" >&2
}

# build FOLDER [TARGET...]
build() {
  local -r folder=$1
  shift
  ninja -C "$folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" >&2
}
