#!/usr/bin/env bash
# Usage: launch.sh [--once ID] MACHINE SCRIPT [WORD...]
# Unpacks the lines that follow this script, each "mode :base64 path", and runs one of the files. The work is a unit of
# systemd and holds a lock, so a dropped connection leaves nothing half done and the next deploy waits for it.
# Work that has succeeded under an id since the boot is not done again under that id.
set -euo pipefail
if [[ $1 == --once ]]; then SQUALL_DONE=/run/squall-done/$2 && shift 2; fi
if [[ -e ${SQUALL_DONE:=} ]]; then exec rm "$0"; fi
trap 'echo "${SQUALL_MACHINE:-$1}: could not start the work; see whether the disk is full. It stopped at: $BASH_COMMAND"' ERR
state=/var/lib/squall

if [[ $1 != --in-unit ]]; then
  install -d -m 700 "$state" /var/log/squall
  find /var/log/squall -type f -mtime +30 -delete
  upload=$(mktemp "$state/upload.XXXXXX")
  cat "$0" >"$upload"
  rm "$0"
  log=$(mktemp "/var/log/squall/$(date -u +%Y%m%dT%H%M%S)-${2##*/}.XXX")
  systemd-run --quiet --wait --collect --setenv=HOME=/root --setenv=LC_ALL=C --setenv="SQUALL_MACHINE=$1" \
    --setenv="SQUALL_DONE=$SQUALL_DONE" --property="StandardOutput=append:$log" /usr/bin/bash "$upload" --in-unit "${@:2}" &
  tail --lines=+1 --follow --sleep-interval=0.05 --pid=$! "$log"
  wait $! && exit
  echo "$1: ${2##*/} failed with status $?. Its output is also in $log"
  if [[ $(find "$state/undo-restore" -mtime 0 2>/dev/null) ]]; then echo "$1: $(<"$state/undo-restore")"; fi
  exit 1
fi

shift
exec 9>/run/squall.lock
if ! flock --nonblock 9; then
  echo "$SQUALL_MACHINE: waiting for earlier work on this machine"
  flock --wait 3600 9 || { echo "$SQUALL_MACHINE: earlier work still holds /run/squall.lock after an hour" && exit 1; }
fi

# Without its data disks, a controller would seem to have no data.
if [[ -e /etc/systemd/system/squall-disks.service ]] && ! systemctl start squall-disks.service; then
  echo "$SQUALL_MACHINE: its data disks are not mounted. $(journalctl --unit=squall-disks --lines=5 --output=cat)"
  exit 1
fi

# Most steps bring the same bundle as the step before. It is kept in memory, so a power cut leaves no part of it.
work=/run/squall-work/$(sha256sum <"$0" | cut -c1-32)
if [[ ! -d $work ]]; then
  rm -rf "${work%/*}"
  install -d -m 700 "${work%/*}"
  previous=
  while read -r mode data path; do
    [[ $data == :* ]] || continue
    [[ $path == "$previous" ]] || install -D -m "$mode" /dev/null "$work.part/$path"
    base64 --decode <<<"${data#:}" >>"$work.part/$path"
    previous=$path
  done <"$0"
  mv "$work.part" "$work"
fi
rm "$0"
if [[ $1 != base/* ]]; then
  trap 'rm -rf "$work"' EXIT
  export BASH_ENV=/opt/squall/failure.sh
fi
cd "$work"
bash "$work/$1" "${@:2}" || exit
[[ ! $SQUALL_DONE ]] || install -D /dev/null "$SQUALL_DONE"
exit
