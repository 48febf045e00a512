# shellcheck shell=bash
# The real Codex CLI, for the tests in tests/e2e/codex.rs. They run it against a loopback mock.

codex_version=0.177.3
codex_dir="$TOOLS/codex-$codex_version"
export MEDIALENS_TEST_CODEX="$codex_dir/node_modules/.bin/codex"

command -v npm >/dev/null || apt_install nodejs npm
if [[ ! -e "$codex_dir/installed" ]]; then
    npm install --prefix "$codex_dir" --no-audit --no-fund --ignore-scripts \
        "@openai/codex@$codex_version"
    touch "$codex_dir/installed"
fi
