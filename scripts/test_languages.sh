#!/usr/bin/env bash
# Runs the tests of `--model` in an environment of their own; they download a model. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/environment.sh "[language-tests]" .venv-languages
exec pytest -m languages tests/languages "$@"
