#!/usr/bin/env bash
# Tries the README's commands in a minimal Debian root: as a user without sudo, as one with it, and
# as root. Then installs the Debian package there. Needs root, debootstrap and a Debian mirror.
# Usage: minimal-debian.sh FOLDER
# FOLDER/minimal is kept for the next run. CFLAGS and TESTS are passed on to make.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
mkdir -p "$1"
minimal=$(realpath "$1")/minimal root=$(realpath "$1")/used

[[ -d $minimal ]] || debootstrap --variant=minbase --include=make,sudo bookworm "$minimal"
rm -rf --one-file-system "$root"
cp -a "$minimal" "$root"
cp /etc/hosts /etc/resolv.conf "$root/etc"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"

# Usage: as USER COMMAND. Runs it in the user's copy of the sources. The mounts end with it.
as() {
    echo "== $1: $2" >&2
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --mount sh -c 'mount --rbind /proc "$0/proc" && mount --rbind /sys "$0/sys" &&
        mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"' "$root" \
        setpriv --reuid="$1" --regid="$1" --init-groups --reset-env \
        env ${CFLAGS:+"CFLAGS=$CFLAGS"} ${TESTS:+"TESTS=$TESTS"} sh -c "cd ~/taut && $2" </dev/null
}

# Usage: expect PATTERN USER COMMAND. The command succeeds, and prints a line that matches.
expect() {
    as "$2" "$3" 2>&1 | tee "$root/output"
    grep -qE "$1" "$root/output"
}

for user in plain sudoer; do chroot "$root" useradd --create-home $user; done
echo 'sudoer ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/sudoer"
for home in home/plain home/sudoer root; do
    git -C "$project" archive --prefix=taut/ HEAD | tar -x -C "$root/$home"
    chown -R --reference="$root/$home" "$root/$home"
done

expect '^    apt-get install --no-install-recommends .*gcc.*libclang-dev' plain '! make setup demo'

expect 'MPI_Allreduce' sudoer 'make setup demo'
expect '^[0-9]+ passed, 0 failed' sudoer 'make setup check'

# So that root has something to install too.
as root 'apt-get -qq purge libjansson-dev bats'
expect 'MPI_Allreduce' root 'make setup demo'
expect '^[0-9]+ passed, 0 failed' root 'make setup check'

as root 'make -s deb && apt-get -qq install --no-install-recommends ./build/taut_*.deb'
expect 'MPI_Allreduce' plain 'make -C examples/mpi-ring'
echo "All of it holds."
