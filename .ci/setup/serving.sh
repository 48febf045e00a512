# shellcheck shell=bash
# What the server is tested with: the official MCP client, and schemathesis.

serving_python() {
  local venv="$TOOLS/serving/venv" pins=tests/peers/serving.txt
  if ! cmp -s "$pins" "$venv/pins.txt"; then
    python3 -m venv --clear "$venv"
    # Few of their modules are ever imported, so compiling all would only cost time.
    "$venv/bin/pip" install --quiet --no-compile --requirement "$pins"
    cp "$pins" "$venv/pins.txt"
  fi
  export MEDIALENS_TEST_SERVING_PYTHON="$venv/bin/python"
}

serving_python
