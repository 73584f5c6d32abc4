#!/usr/bin/env bash
# Runs every job on Prism, which is built first if need be; arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/environment.sh "[dev]"
deploy/prism.sh
exec pytest -m portable tests/deploy "$@"
