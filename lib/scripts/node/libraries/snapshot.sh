#!/usr/bin/env bash
# Proves that a snapshot is whole, and that this cluster's keys open its Secrets.

RECOVERY="To restore another cluster's, give all of its keys in etcd.restore.encryptionKeys, from generation 0 on"

refuse_snapshot() { fail "etcd.restore.snapshot $*. Nothing was stopped, and no data has changed."; }

# etcd ends a snapshot with the SHA-256 of all before it. Its own tools crash on a file that is cut short.
check_whole() {
  [[ $(head -c -32 "$1" | sha256sum | cut -c1-64) == "$(tail -c 32 "$1" | od -An -v -tx1 | tr -d ' \n')" ]] ||
    refuse_snapshot "is not a whole snapshot: its $(stat -c %s "$1") bytes do not end in their checksum," \
      "so the file is cut short, damaged, compressed or something else"
}

words() { od -An -v -tu4 --endian=little; }

# salsa KEY INPUT: sets `before` and `after` to Salsa20's state around its 20 rounds. Both arguments are lists of words.
salsa() {
  local key input round quarter a b c d turn sum
  read -rd '' -a key <<<"$1" || true
  read -rd '' -a input <<<"$2" || true
  before=(0x61707865 "${key[@]:0:4}" 0x3320646e "${input[@]}" 0x79622d32 "${key[@]:4}" 0x6b206574)
  after=("${before[@]}")
  for ((round = 0; round < 10; round++)); do
    for quarter in '0 4 8 12' '5 9 13 1' '10 14 2 6' '15 3 7 11' '0 1 2 3' '5 6 7 4' '10 11 8 9' '15 12 13 14'; do
      read -r a b c d <<<"$quarter"
      for turn in 7 9 13 18; do
        ((sum = (after[a] + after[d]) & 0xffffffff, after[b] ^= (sum << turn | sum >> 32 - turn) & 0xffffffff, 1))
        ((sum = a, a = b, b = c, c = d, d = sum, 1))
      done
    done
  done
}

# opens KEY BOX: whether a secretbox, given as words, starts as a stored object does. No program on a node knows XSalsa20.
# A box is a nonce of six words, a tag of four, and the text, which is masked from the ninth word of the stream on.
opens() {
  local box before after first
  read -rd '' -a box <<<"$2" || true
  salsa "$1" "${box[*]:0:4}"
  salsa "${after[0]} ${after[5]} ${after[10]} ${after[15]} ${after[*]:6:4}" "${box[*]:4:2} 0 0"
  first=$(((after[8] + before[8]) & 0xffffffff ^ box[10]))
  # "k8s\0" opens protobuf, '{"ki' JSON, and "apiV" YAML.
  ((first == 0x0073386b || first == 0x696b227b || first == 0x56697061))
}

# Prints the first bytes, in base64, of one Secret for each way in which they are stored. The arguments run etcdctl.
sample_secrets() {
  local from=/registry/secrets/ page
  while [[ $from ]]; do
    page=$("$@" get --limit 50 --write-out json -- "$from" /registry/secrets0 | jq -r '
      (if .more then .kvs[-1].key | @base64d + "!" else "" end), (.kvs[]?.value[:120])') || return
    from=$(head -n 1 <<<"$page")
    tail -n +2 <<<"$page"
  done | sort -u -k1.1,1.36
}

# check_secrets CONFIG ETCDCTL...: tries the keys of an EncryptionConfiguration.
check_secrets() {
  local samples sample prefix=k8s:enc:secretbox:v1: name keys key box
  samples=$(sample_secrets "${@:2}") || refuse_snapshot "could not be read"
  [[ $samples ]] || refuse_snapshot "holds no Secret, so it is not the main etcd of a cluster of Squall's"
  for sample in $samples; do
    [[ $(base64 --decode <<<"$sample" | tr -cd '[:print:]') =~ ^$prefix(key-[0-9]+): ]] ||
      refuse_snapshot "is of another cluster: its Secrets are not encrypted as Squall does it"
    name=${BASH_REMATCH[1]}
    keys=$(jq -r --arg name "$name" '.resources[0].providers[].secretbox.keys[] | select(.name == $name).secret' "$1")
    [[ $keys ]] ||
      refuse_snapshot "has Secrets under the encryption key of generation ${name#key-}, which this cluster lacks." \
        "It is of another cluster, or newer than Terraform's state. $RECOVERY"
    box=$(base64 --decode <<<"$sample" | tail -c +$((${#prefix} + ${#name} + 2)) | words)
    for key in $keys; do
      if opens "$(base64 --decode <<<"$key" | words)" "$box"; then continue 2; fi
    done
    refuse_snapshot "is of another cluster: this cluster's encryption key of generation ${name#key-} cannot decrypt its Secrets. $RECOVERY"
  done
}

# check_readable CONFIG TOOLS DIRECTORY FLAG...: runs etcd on restored data. Its sockets lie where only root can look.
check_readable() (
  local log=/var/log/squall/check-snapshot.log
  local etcdctl=(env -u http_proxy -u https_proxy "$2/etcdctl" --endpoints unix://client:0 --command-timeout 5m)
  cd "$3" || exit
  env -u http_proxy -u https_proxy "$2/etcd" "${@:4}" --data-dir "$3" --election-timeout 100 --heartbeat-interval 10 --quota-backend-bytes -1 \
    --listen-peer-urls unix://peer:0 --listen-client-urls unix://client:0 --advertise-client-urls unix://client:0 &>"$log" &
  # shellcheck disable=SC2064
  trap "kill $! && wait $! || true" EXIT
  await "$HEALTH_SECONDS" "etcd to open the snapshot, which it logs to $log. No data has changed" \
    "${etcdctl[@]}" --command-timeout 2s get /
  check_secrets "$1" "${etcdctl[@]}"
)
