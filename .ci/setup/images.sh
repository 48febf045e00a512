# shellcheck shell=bash
# The real vips, and a font for SVG text, for the tests in tests/e2e/images.

command -v vips >/dev/null || apt_install libvips-tools
[[ -d /usr/share/fonts/truetype/dejavu ]] || apt_install fonts-dejavu-core
