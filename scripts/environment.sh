# Sourced by the run scripts: installs the checkout into .venv when needed, and activates it.
# The first argument names the extras to install, such as "[dev]"; a second names another folder than .venv.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/${2:-.venv}
extras=${1:-}

# A strict editable install links each file, so a new or removed file calls for a new install.
state=$(cd "$root" && {
  cat setup.py pyproject.toml
  find api pipelines transforms formats storage algorithms schemas -type f -not -path '*/__pycache__/*' | sort
} | cksum)

if [[ ! -d $root/build || $(cat "$venv/installed$extras" 2>/dev/null) != "$state" ]]; then
  echo "Installing keymatch into $venv" >&2
  if [[ ! -x $venv/bin/uv ]]; then
    "${PYTHON:-python3}" -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check uv
  fi
  "$venv/bin/uv" pip install --quiet --python "$venv/bin/python" --compile-bytecode --reinstall-package keymatch \
    --config-settings-package keymatch:editable_mode=strict --editable "$root$extras"
  echo "$state" >"$venv/installed$extras"
fi

# Compiled kernels kept here outlive a new install.
export NUMBA_CACHE_DIR=${NUMBA_CACHE_DIR:-$venv/kernels}
export PATH=$venv/bin:$PATH
