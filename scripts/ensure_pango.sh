#!/bin/sh
# Install Pango, the system library that WeasyPrint sets text with, if the given Python cannot load it.
set -eu

# The variables come by another name because macOS withholds DYLD_* from shell scripts.
imports_weasyprint() { env ${PYTHON_ENVIRONMENT:-} "$python" -c "import weasyprint"; }
python=$1

imports_weasyprint >/dev/null 2>&1 && exit 0

if command -v apt-get >/dev/null; then
    echo "PDF output needs Pango, which is missing. Installing it with apt-get."
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
elif command -v brew >/dev/null; then
    echo "PDF output needs Pango, which is missing. Installing it with Homebrew."
    brew install pango
else
    echo "PDF output needs Pango. Install it with your package manager, or build with --format html." >&2
    exit 1
fi
imports_weasyprint
