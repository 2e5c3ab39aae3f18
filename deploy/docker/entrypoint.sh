#!/bin/sh
# Numba reads only a cache that it can write to, and the image's may be read-only.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -R /opt/aiswake/kernels/. "$NUMBA_CACHE_DIR"
exec aiswake "$@"
