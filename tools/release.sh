#!/usr/bin/env bash
# Builds the release archive for this machine and prints its path. The Python wheel goes beside it.
#
# Usage: tools/release.sh [FOLDER]   (default: dist in Cargo's target folder)
# MEDIALENS_PROFILE names another Cargo profile than `release`.
set -euo pipefail

destination=${1:+$(mkdir -p "$1" && cd "$1" && pwd)}
cd "$(dirname "$0")/.."
profile=${MEDIALENS_PROFILE:-release}
plugins=(plugins/*/)
plugins=("${plugins[@]#plugins/}")
plugins=("${plugins[@]%/}")

# One command for the host and the plugins gives every dependency the features that it has under
# `cargo install`, so that either build reuses the other's work.
selection=(--package medialens --no-default-features --features "medialens/cli,medialens/formats")
selection+=("${plugins[@]/#/--package=medialens-plugin-}")

stage=$(mktemp -d)
wheel_notices=python/medialens/THIRD-PARTY-NOTICES.txt
trap 'rm -rf "$stage" "$wheel_notices"' EXIT
# First, because it fails quickly for a licence that cannot be shipped.
PYTHONUTF8=1 python3 tools/notices.py "${selection[@]}" >"$stage/THIRD-PARTY-NOTICES.txt"
cargo build --locked --profile "$profile" "${selection[@]}"

target=$(cargo metadata --format-version 1 --no-deps |
    python3 -c 'import json, sys; print(json.load(sys.stdin)["target_directory"])')
built=$target/$([[ $profile == dev ]] && echo debug || echo "$profile")
suffix=$([[ $(uname) == Darwin ]] && echo dylib || echo so)
name=$("$built/medialens" --version | tr ' ' -)-$(rustc --print host-tuple)

root=$stage/$name
share=$root/share
mkdir -p "$root"/{bin,lib/medialens/plugins} "$share"/{doc/medialens,man/man1} \
    "$share"/{bash-completion/completions,fish/vendor_completions.d,zsh/site-functions}
cp "$built/medialens" "$root/bin"
for plugin in "${plugins[@]}"; do
    cp "$built/libmedialens_plugin_$plugin.$suffix" "$root/lib/medialens/plugins"
done
cp -R README.md CHANGELOG.md LICENSE-* plugins.toml docs examples "$stage/THIRD-PARTY-NOTICES.txt" \
    "$share/doc/medialens"
"$built/medialens" man "$share/man/man1"
"$built/medialens" completions bash >"$share/bash-completion/completions/medialens"
"$built/medialens" completions fish >"$share/fish/vendor_completions.d/medialens.fish"
"$built/medialens" completions zsh >"$share/zsh/site-functions/_medialens"

archive=${destination:-$target/dist}/$name.tar.gz
mkdir -p "$(dirname "$archive")"
tar -czf "$archive" -C "$stage" "$name"

# As `pip install` builds it, but tagged with the oldest C library that it runs on.
cp "$stage/THIRD-PARTY-NOTICES.txt" "$wheel_notices"
MATURIN_PEP517_ARGS="--profile $profile --compatibility pypi" \
    python3 -m pip wheel --verbose --no-deps --wheel-dir "$(dirname "$archive")" . >&2
echo "$archive"
