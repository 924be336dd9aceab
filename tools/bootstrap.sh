#!/bin/sh
# Creates .venv/ with the locked Python packages. The arguments go to `uv sync`.
set -eu
exec >&2
python=${PYTHON:-python3}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "nttbench needs Python 3.11 or later; name one with PYTHON=path"
    exit 1
fi

if [ -x .venv/bin/uv ]; then
    uv=.venv/bin/uv
elif command -v uv >/dev/null; then
    uv=uv
else
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        if ! command -v apt-get >/dev/null; then
            echo "Install Python's venv and ensurepip modules (Debian: python3-venv), or uv."
            exit 1
        fi
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        echo "Installing with apt${sudo:+ and sudo}: python3-venv, which creates .venv/"
        $sudo apt-get -qq update || true
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes python3-venv ca-certificates
    fi
    "$python" -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check uv
    uv=.venv/bin/uv
fi

echo "Installing nttbench and its Python packages into .venv/"
[ -x .venv/bin/python ] || "$uv" venv --quiet --python "$(command -v "$python")" .venv
UV_PROJECT_ENVIRONMENT=.venv "$uv" sync --quiet --frozen --inexact --compile-bytecode --python .venv/bin/python "$@"
.venv/bin/python -m compileall -q tools/nttbench
