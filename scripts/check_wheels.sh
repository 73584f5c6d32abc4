#!/usr/bin/env bash
# Checks that all dependencies have wheels for each supported platform and Python, so that installing needs no compiler.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/environment.sh "[dev]"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

check() { # uv's name for a platform, and the wheel tags that it accepts
  local platform=$1 python
  shift
  for python in 3.11 3.12 3.13 3.14; do
    # uv chooses the versions, because pip would read environment markers as those of this machine.
    MACOSX_DEPLOYMENT_TARGET=14.0 uv pip compile --quiet pyproject.toml --extra ja --extra zh --only-binary :all: \
      --python-platform "$platform" --python-version $python >"$work/requirements.txt"
    pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: "${@/#/--platform=}" \
      --python-version $python --requirement "$work/requirements.txt" --dest "$work/wheels"
    echo "$platform, Python $python: all wheels found"
  done
}

check x86_64-manylinux_2_28 manylinux_2_{17..28}_x86_64 manylinux2014_x86_64
check aarch64-manylinux_2_28 manylinux_2_{17..28}_aarch64 manylinux2014_aarch64
check aarch64-apple-darwin macosx_14_0_arm64
check x86_64-pc-windows-msvc win_amd64
