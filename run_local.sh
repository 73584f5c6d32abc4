#!/usr/bin/env bash
# Runs keymatch with the given arguments; with none, matches the example corpus.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/scripts/environment.sh" ""
if (($# == 0)); then
  set -- match "$root/examples/documents.jsonl" "$root/examples/abstracts.jsonl" -o "$root/out/example" --overwrite
fi
exec keymatch "$@"
