#!/bin/bash
# Names what the build needs and this machine lacks, before a tool fails less clearly.
set -u
python=${1:-python3}
missing=()

"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
  missing+=("Python 3.11 or later (choose one with make PYTHON=python3.12)")
"$python" -c 'import ensurepip' 2>/dev/null ||
  missing+=("Python's venv module (the package python3-venv)")
node -e 'const [a, b] = process.versions.node.split(".").map(Number)
         process.exit(a > 20 || (a === 20 && b >= 19) ? 0 : 1)' 2>/dev/null ||
  missing+=("Node.js 20.19 or later, with npm")
# From 1.21 on, Go fetches the toolchain that go.mod asks for.
go version 2>/dev/null | grep -qE 'go1\.(2[1-9]|[3-9][0-9])' ||
  missing+=("Go 1.21 or later")

if ((${#missing[@]})); then
  echo "Building TuneDiff needs:" >&2
  printf '  - %s\n' "${missing[@]}" >&2
  exit 2
fi
