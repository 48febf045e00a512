# shellcheck shell=bash
# Ruff and mypy, for the Python benchmarks and tools.

linter_pins=(ruff==0.17.8 mypy==2.5.0)
LINTERS="$TOOLS/linters/bin"
if [[ $(cat "$TOOLS/linters/pins" 2>/dev/null) != "${linter_pins[*]}" ]]; then
    python3 -m venv --clear "$TOOLS/linters"
    "$LINTERS/pip" install --quiet "${linter_pins[@]}"
    echo "${linter_pins[*]}" >"$TOOLS/linters/pins"
fi
