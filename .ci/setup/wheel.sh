# shellcheck shell=bash
# What the Python package is checked and tested with: mypy, pytest, pydantic and Ray.

command -v ip >/dev/null || apt_install iproute2
export MEDIALENS_TEST_WHEEL_TOOLS="$TOOLS/python/venv"
pinned_venv "$MEDIALENS_TEST_WHEEL_TOOLS" python/tests/requirements.txt
