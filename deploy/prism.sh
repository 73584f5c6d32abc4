#!/usr/bin/env bash
# Prints the path of Prism, Beam's portable runner, for the Beam that `python` has. Builds it with Go the first time.
set -euo pipefail
version=$(python -c 'from importlib.metadata import version; print(version("apache-beam"))')
folder=${XDG_CACHE_HOME:-$HOME/.cache}/keymatch/prism-$version
[[ -x $folder/prism ]] || GOBIN=$folder go install "github.com/apache/beam/sdks/v2/go/cmd/prism@v$version" >&2
echo "$folder/prism"
