#!/usr/bin/env bash
# Takes a snapshot of etcd, copies it to the store, and deletes this controller's oldest ones.
source "${0%/*}/common.sh"
source "$HERE/api.sh"
source "$HERE/etcd.sh"
source "$HERE/store.sh"

SNAPSHOTS=$STATE/snapshots
METRICS=/var/lib/node-exporter/squall-backup.prom
MACHINE=$(jq -r .name "$HERE/machine.json")
RECOVERY_KEY=$(config '.backup.recoveryKey // empty | ltrimstr("\ufeff")')

write_metrics() {
  local success=squall_etcd_backup_last_success_timestamp_seconds failed=squall_etcd_backup_failed
  install -d -m 755 "${METRICS%/*}"
  install -m 644 /dev/stdin "$METRICS.new" <<<"$(printf '%s\n' \
    "# HELP $success When this controller last finished a backup of etcd, or 0." "# TYPE $success gauge" \
    "$success $(date -r "$STATE/backup-succeeded" +%s 2>/dev/null || echo 0)" \
    "# HELP $failed Whether this controller's last backup of etcd failed." "# TYPE $failed gauge" "$failed $1")" &&
    mv "$METRICS.new" "$METRICS"
}

# The kubelet too gives a Node's name as its uid, and `kubectl describe node` looks for that.
post_warning() {
  api POST /api/v1/namespaces/default/events "$(jq -nc --arg node "$(<"$STATE/node-name")" --arg message "$1" '{
    metadata: {generateName: "squall-backup-"}, involvedObject: {apiVersion: "v1", kind: "Node", name: $node, uid: $node},
    type: "Warning", reason: "EtcdBackupFailed", message: $message[-1000:], source: {component: "squall-backup", host: $node},
    firstTimestamp: (now | todate), lastTimestamp: (now | todate), count: 1}')" >/dev/null
}

report() {
  local errors
  set +e
  exec 2>&3
  errors=$(<"$ERRORS")
  rm -f "$ERRORS" "$SNAPSHOTS"/*Z-"$MACHINE".db.new*
  [[ ! $errors ]] || echo "$errors" >&2
  write_metrics "$FAILED"
  ((FAILED == 0)) || post_warning "${errors:-the backup was stopped}"
  exit "$FAILED"
}

# A linearizable read, which only a member that is up to date with a majority answers.
is_current() { etcd_call "$(local_etcd etcd)" kv/range '{"key":"AA=="}' >/dev/null; }

# A full disk stops etcd, which also needs room for a second copy of its data when it is defragmented.
check_room() {
  local size free
  size=$(stat -c %s /var/lib/etcd/member/snap/db)
  free=$(($(stat -f -c '%a * %S' "$SNAPSHOTS")))
  ((free > 3 * size)) || fail "only $((free >> 20)) MiB are free for a snapshot of $((size >> 20)) MiB;" \
    "delete some from $SNAPSHOTS, and lower etcd.backup.keep"
}

# Of the names in the input, prints this controller's surplus. A clock that was set back never makes it the new one.
surplus() {
  jq -Rnr --arg own "^$SNAPSHOT_TIME-${MACHINE}[.]db\$" --arg new "$NAME" --argjson keep "$(config .backup.keep)" \
    '[inputs | select(test($own) and . != $new)] | unique | reverse | .[([$keep, 1] | max) - 1:][]'
}

# seal_keys FILE: writes the list for etcd.restore.encryptionKeys, which only the private half of recoveryKey opens.
# cms takes a certificate, so one is made around the key. Nobody checks who signed that.
seal_keys() {
  local recipient padding=()
  recipient=$(openssl x509 -new -subj /CN=recovery -set_serial 1 -key /etc/kubernetes/squall/client.key -force_pubkey <(echo "$RECOVERY_KEY"))
  [[ $(openssl x509 -noout -text <<<"$recipient") != *rsaEncryption* ]] || padding=(-keyopt rsa_padding_mode:oaep)
  jq -c '.resources[0].providers[0].secretbox.keys | sort_by(.name | ltrimstr("key-") | tonumber) | map(.secret)' \
    /etc/kubernetes/kube-apiserver/encryption.json |
    openssl cms -encrypt -binary -aes-256-cbc -outform PEM -recip <(echo "$recipient") "${padding[@]}" -out "$1"
}

FAILED=1
ERRORS=$(mktemp /run/squall-backup.XXXXXX)
exec 3>&2 2>"$ERRORS"
trap report EXIT

# Not under the lock, for which a deploy that repairs etcd would wait.
await "$HEALTH_SECONDS" "this member of etcd to have a quorum, without which its data may be stale" is_current
exec 9>/run/squall.lock
flock --wait 1800 9 || fail "a deploy has held /run/squall.lock for half an hour"
is_current || fail "this member of etcd has lost its quorum, so its data may be stale"
install -d -m 700 "$SNAPSHOTS"
check_room
NAME=$(date -u +%Y%m%dT%H%M%SZ)-$MACHINE.db
save_snapshot "$SNAPSHOTS/$NAME"
# A key that is wrong fails the backup, but only after the snapshot is safe.
sealed=''
if [[ $RECOVERY_KEY ]] && seal_keys "$SNAPSHOTS/$NAME.keys"; then sealed=1; else rm -f "$SNAPSHOTS/$NAME.keys"; fi
sync --file-system "$SNAPSHOTS"
exec 9>&-
say "saved $SNAPSHOTS/$NAME"

# Before the upload, so that a store that is down cannot fill the disk.
old=$(cd "$SNAPSHOTS" && printf '%s\n' * | surplus)
for name in $old; do rm -f "$SNAPSHOTS/$name"{.keys,}; done

store_load
if [[ ${STORE[kind]} ]]; then
  [[ ! $sealed ]] || store_put "$SNAPSHOTS/$NAME.keys" "$NAME.keys"
  store_put "$SNAPSHOTS/$NAME" "$NAME"
  say "copied $NAME to the store"
  old=$(store_list | surplus)
  for name in $old; do
    store_delete "$name"
    [[ ! $RECOVERY_KEY ]] || store_delete "$name.keys"
  done
fi
[[ $sealed || ! $RECOVERY_KEY ]] || fail "could not encrypt to etcd.backup.recoveryKey; give an RSA or ECDSA public key as PEM"
touch "$STATE/backup-succeeded"
FAILED=0
