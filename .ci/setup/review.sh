# shellcheck shell=bash
# For the review page: Debian's Chromium and a driver for it, the linter and the type checker of its
# script, and openpyxl to read the workbook.

review_tools() {
  local folder="$TOOLS/review" pins=tests/page/package.json
  command -v chromium >/dev/null || apt_install chromium
  command -v npm >/dev/null || apt_install nodejs npm
  if ! cmp -s "$pins" "$folder/installed"; then
    mkdir -p "$folder"
    cp "$pins" "$folder"
    npm install --prefix "$folder" --no-audit --no-fund --ignore-scripts
    cp "$pins" "$folder/installed"
  fi
  if ! "$folder/venv/bin/python" -c 'import openpyxl' 2>/dev/null; then
    python3 -m venv --clear "$folder/venv"
    "$folder/venv/bin/pip" install --quiet openpyxl==3.1.5
  fi
  MEDIALENS_TEST_CHROMIUM=$(command -v chromium)
  export MEDIALENS_TEST_CHROMIUM MEDIALENS_TEST_PAGE_TOOLS="$folder"
}

review_tools
