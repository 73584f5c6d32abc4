#!/usr/bin/env bash
# Runs the offline S3, Google Cloud Storage and Dataflow tests in an environment of their own; arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/environment.sh "[cloud-tests]" .venv-cloud
exec pytest -m cloud tests/deploy "$@"
