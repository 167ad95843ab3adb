# ---- The rest is the same for every plan. ----

say() { printf '%s\n' "$*"; }
fail() { printf 'tunediff: %s\n' "$*" >&2; exit 1; }
usage() { say "usage: sh $0 check|apply|rollback [--restart] [--no-activate] [--root DIR]" >&2; exit 2; }

# A fingerprint leaves out the lines that hold secrets.
fingerprint() { sed "$2" "$1" | sha256sum | cut -d ' ' -f 1; }

# Sets path, and state to before, after or other.
inspect() {
  "file_$1"
  path=$root$path state=other
  folder=$(dirname "$path")
  while [ ! -e "$folder" ] && [ ! -L "$folder" ]; do folder=$(dirname "$folder"); done
  # A link could lead the write to a file that nobody reviewed.
  if [ -L "$path" ] || [ "$(cd "$folder" && pwd -P)" != "$folder" ]; then return; fi
  if [ ! -e "$path" ]; then
    if [ "$before" = absent ]; then state=before; fi
  elif [ -f "$path" ]; then
    if [ "$(fingerprint "$path" "$before_secrets")" = "$before" ]; then state=before; fi
    if [ "$(fingerprint "$path" "$after_secrets")" = "$after" ]; then state=after; fi
  fi
}

check_files() {
  strays=0
  for n in $files; do
    inspect "$n"
    case $state in
      before) say "not applied: $path" ;;
      after) say "applied: $path" ;;
      *) say "DIFFERS: $path"; strays=1 ;;
    esac
  done
  [ $strays = 0 ] || fail "A file has changed since the capture, or is now a link. Nothing was written."
}

# Writes the file's other side under a hidden name, which no include pattern matches.
stage() {
  mkdir -p "$(dirname "$path")" || return
  copy=$(mktemp "$(dirname "$path")/.tunediff.XXXXXX") || return
  eval "staged_$1=\$copy"
  original=/dev/null
  if [ -e "$path" ]; then original=$path; cp -a "$path" "$copy"; else chmod 644 "$copy"; fi || return
  "$2_$1" "$original" >"$copy" || return
  eval "wanted=\$$2 secrets=\$$2_secrets"
  [ "$wanted" = absent ] || [ "$(fingerprint "$copy" "$secrets")" = "$wanted" ]
}

discard_staged() {
  for n in $files; do
    eval "copy=\${staged_$n-} staged_$n="
    [ -z "$copy" ] || rm -f "$copy"
  done
}

# Brings every file to "before" or "after". All are staged before the first is replaced.
write_files() {
  for n in $files; do
    inspect "$n"
    [ "$state" = "$1" ] || stage "$n" "$1" || fail "Cannot write beside $path. No file was replaced."
  done
  for n in $files; do
    inspect "$n"
    eval "copy=\${staged_$n-}"
    [ -n "$copy" ] || continue
    if [ "$1" = before ] && [ "$before" = absent ]; then rm "$path"; else mv -f "$copy" "$path"; fi ||
      fail "Cannot replace $path. Run check to see which files were."
    say "changed: $path"
  done
  discard_staged
}

run() { say "+ $1"; sh -c "$1"; }
by_hand() { say "TO DO: $*"; }
disruptive() { if [ "$restart" = yes ]; then run "$2"; else by_hand "$1 Run: $2"; fi; }
expect() {
  found=$(sh -c "$1" | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//')
  [ "$found" = "$2" ] || { say "$1 gives '$found', not '$2'." >&2; return 1; }
}

# The live value now can differ from the captured one. A second apply keeps the first note.
remember() {
  [ ! -s "$notes/$1" ] || return 0
  mkdir -p "$notes" && sysctl -n "$1" >"$notes/$1"
}
recall() {
  if [ -s "$notes/$1" ]; then
    say "+ sysctl -w $1=$(cat "$notes/$1")"
    sysctl -w "$1=$(cat "$notes/$1")" && rm "$notes/$1"
  elif [ -n "$2" ]; then run "$2"
  else by_hand "Set $1 back. Its old value is not known."
  fi
}

apply() {
  write_files after
  [ "$live" = yes ] || { say "The files are written. Nothing was activated."; return; }
  if ! validate; then
    write_files before
    fail "Validation failed. The files are back as they were, and nothing was activated."
  fi
  if ! activate || ! verify; then
    rollback
    fail "The change did not take effect, so it was rolled back."
  fi
  advise
}

rollback() {
  write_files before
  [ "$live" = yes ] || return 0
  failed=0
  deactivate
  [ $failed = 0 ] || fail "The files are restored, but a step above failed. Finish it by hand."
}

main() {
  set -u
  umask 022
  export LC_ALL=C
  mode=${1-check} root='' live=yes restart=no
  [ $# = 0 ] || shift
  while [ $# -gt 0 ]; do
    case $1 in
      --restart) restart=yes ;;
      --no-activate) live=no ;;
      --root) [ $# -gt 1 ] && [ -d "$2" ] || usage; root=$(cd "$2" && pwd -P); root=${root%/}; live=no; shift ;;
      *) usage ;;
    esac
    shift
  done
  case $mode in check | apply | rollback) ;; *) usage ;; esac
  notes=/var/lib/tunediff-script/$plan
  trap discard_staged EXIT
  trap 'exit 1' HUP INT TERM
  check_files
  [ "$mode" = check ] || "$mode"
}

main "$@" </dev/null
