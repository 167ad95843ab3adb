#!/bin/bash
# PID 1 of a lab host. It starts in the scratch folder, inside new namespaces.
# Afterwards the machine's files and every sysctl but this namespace's net.* are read-only.
set -eu
[ $$ -eq 1 ] || { echo "init.sh runs only as PID 1 of a new namespace" >&2; exit 1; }

bind() { mount --no-mtab --no-canonicalize --bind "$1" "$2"; }
read_only() { mount --no-mtab -o remount,bind,ro "$1"; }

hostname "$1"
checkout=$2
shift 2
ip link set lo up

# A sysfs of our own lists this namespace's interfaces, not the machine's.
mount --no-mtab --no-canonicalize -t sysfs -o ro sysfs sys
mount --no-mtab --no-canonicalize --rbind /sys/fs/cgroup sys/fs/cgroup
mount --no-mtab --no-canonicalize --rbind sys /sys

bind /proc/sys /proc/sys
bind /proc/sys/net /proc/sys/net
read_only /proc/sys

for folder in "$@"; do
  [ -d "/$folder" ] || continue
  # Tests run programs from the checkout, so it stays in sight when it lies under /tmp or /srv.
  if [[ $checkout == "/$folder"/* ]]; then
    mkdir -p ".$checkout"
    mount --no-mtab --no-canonicalize --bind -o ro "$checkout" ".$checkout"
  fi
  mount --no-mtab --no-canonicalize --rbind "$folder" "/$folder"
done
read_only /

echo ready
# The host lives until its owner closes our input, which also happens when the owner is killed.
read -r _ || true
