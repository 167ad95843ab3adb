#!/bin/sh
set -eu
[ "$1" != purge ] || rm -rf /var/lib/tunediff-agent /var/lib/tunediff-applier
[ ! -d /run/systemd/system ] || systemctl daemon-reload
