#!/bin/sh
# Prints the soname of the MPI library, then the functions that it and its Fortran bindings export.
# Usage: exports.sh MPICC [MPIFC]
set -eu

scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT
libraries=$(for compiler; do
    # shellcheck disable=SC2086 # a compiler may come with flags
    $compiler -shared -Wl,--trace -o "$scratch" 2>/dev/null || true
done | sed 's/.*(\(.*\))$/\1/' | grep '\.so[.0-9]*$' | sort -u)

functions() {
    nm -D --defined-only "$1" 2>/dev/null | awk '$2 ~ /^[TWi]$/ { sub(/@.*/, "", $3); print $3 }'
}

for library in $libraries; do
    if functions "$library" | grep -qx PMPI_Init; then
        objdump -p "$library" | awk '$1 == "SONAME" { print $2 }'
        break
    fi
done | grep . || {
    echo "$1 links no shared MPI library" >&2
    exit 1
}
for library in $libraries; do functions "$library"; done | grep -i '^mpix\{0,1\}_' | sort -u
