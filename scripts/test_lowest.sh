#!/usr/bin/env bash
# Runs every command once, in an environment that has each dependency at its lower bound.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/environment.sh "[dev]"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Resolved apart, or keymatch would be the only direct dependency.
uv pip compile --quiet pyproject.toml --extra aws --extra ja --extra zh --resolution lowest-direct \
  --only-binary :all: --python .venv/bin/python >"$work/requirements.txt"
uv venv --quiet --python .venv/bin/python "$work/venv"
uv build --quiet --sdist --out-dir "$work"
uv pip install --quiet --python "$work/venv" --compile-bytecode -r "$work/requirements.txt" "$work"/keymatch-*.tar.gz
export PATH=$work/venv/bin:$PATH NUMBA_CACHE_DIR=$work/kernels
cp -r examples "$work"
cd "$work"

pairs=(examples/documents.jsonl examples/abstracts.jsonl)
set -x
keymatch match "${pairs[@]}" -o match
keymatch match examples/preprints/preprints.ris examples/preprints/papers.csv -o records
echo '@article{a, title = {Gezeiten an der K{\"u}ste}}' >a.bib
keymatch match a.bib examples/preprints/papers.csv -o bibtex
keymatch match "${pairs[0]}" examples/languages/abstracts.jsonl -o languages
keymatch concepts examples/languages/abstracts.jsonl -o tagged
keymatch audit "${pairs[@]}" --links examples/links.csv -o audit
keymatch ingest store --documents "${pairs[0]}" --abstracts "${pairs[1]}" -o ingest
keymatch concepts examples/concepts/documents.jsonl -o concepts
keymatch concepts examples/concepts/documents.jsonl -o phrases --pattern '<ADJECTIVE>*<NOUN>+'
keymatch summarize examples/summarize/articles.jsonl -o summaries
keymatch subtopics examples/subtopics/queries.jsonl examples/subtopics/documents.jsonl -o subtopics
keymatch evaluate match --gold examples/gold.jsonl
keymatch evaluate concepts --gold examples/concepts/gold.csv
keymatch evaluate summaries --gold examples/summarize/votes.jsonl
keymatch evaluate subtopics --gold examples/subtopics/gold.jsonl
keymatch report match
keymatch show match --csv
set +x

# The libraries that the examples do not reach.
python "$root/scripts/other_inputs.py"
