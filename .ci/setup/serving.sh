# shellcheck shell=bash
# What the server is tested with: the official MCP client, and schemathesis.

pinned_venv "$TOOLS/serving/venv" tests/peers/serving.txt
export MEDIALENS_TEST_SERVING_PYTHON="$TOOLS/serving/venv/bin/python"
