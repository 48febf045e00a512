# shellcheck shell=bash
# cargo-deny, ready-built, for the rules in deny.toml.

CARGO_DENY=$TOOLS/deny-0.19.0/bin/cargo-deny
if [[ ! -x $CARGO_DENY ]]; then
  micromamba create --yes --quiet --prefix "${CARGO_DENY%/bin/*}" --channel conda-forge cargo-deny=0.19.0
fi
