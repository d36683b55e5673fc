#!/usr/bin/env bash
# Gets what a bundle needs before any of it is installed.
source "$HERE/failure.sh"
source "$HERE/install.sh"
source "$HERE/password.sh"
[[ $ROLE != controller ]] || source "$HERE/rotation.sh"

stage() {
  local hosts=$BUNDLE/registries/etc/containerd/certs.d logins=$BUNDLE/kubelet/var/lib/kubelet/config.json
  local launch=$BUNDLE/kubelet/etc/kubernetes/kubelet/launch.json access name image images jobs=() job status=0
  check_encryption_keys
  [[ $ROLE != controller ]] || check_rotation
  check_default_runtime
  [[ -d $INSTALLED/kubelet ]] || install_runtime
  systemctl start containerd || service_failed containerd
  await 30 "containerd to answer; see whether a snippet stops it" ctr version

  for name in kubelet cniPlugins; do
    download "$(jq -c ".$name" "$launch")" >/dev/null &
    jobs+=($!)
  done
  if [[ $(machine .first) == true ]]; then
    install_kubectl &
    jobs+=($!)
  fi
  # Another mirror or login is tried at once, and not first when a pod needs it.
  access=$({ config .proxy && find "$hosts" "$logins" -type f -exec sha256sum {} + || true; } 2>/dev/null | cut -c1-64 | sort | sha256sum)
  mapfile -t images < <(config '.images[]')
  for image in "${images[@]}"; do
    if [[ $access != "$(cat "$STATE/pulled-with" 2>/dev/null)" ]] || ! has_image "$image"; then
      pull_privately "$image" "$hosts" "$logins" &
      jobs+=($!)
    fi
  done
  for job in "${jobs[@]}"; do wait "$job" || status=1; done
  ((status == 0)) || fail "could not get all that it needs; nothing that runs has changed"
  [[ -d $INSTALLED/kubelet ]] || install_base
  echo "$access" >"$STATE/pulled-with"
  echo "$BUNDLE" >/run/squall-staged
}

has_program() { PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin type -P "$1"; }

# containerd starts without its default runtime, and then no pod does. A snippet's unit may still be fetching it.
check_default_runtime() {
  local list=$BUNDLE/containerd/etc/containerd/squall-programs program
  [[ -f $list ]] || return 0
  while read -r program; do
    (await "$HEALTH_SECONDS" "$program, which containerd's default runtime needs" has_program "$program") ||
      fail "nothing that runs has changed. Give that program's whole path, build the machine with a snippet that" \
        "brings it, or leave runc the default"
  done <"$list"
}

# An API server that lacked one of the keys that it has written with could not read the cluster's Secrets.
check_encryption_keys() {
  local file=etc/kubernetes/kube-apiserver/encryption.json lost
  if jq -e 'any(.resources[0].providers[1].secretbox.keys // empty; . == [] or any(.secret | test("^[A-Za-z0-9+/]{43}=$") | not))' \
    "$BUNDLE/kube-apiserver/$file" &>/dev/null; then
    fail "etcd.restore.encryptionKeys must be a list of keys of 44 characters in base64 each, and nothing that runs has changed"
  fi
  # What is in use, what last worked, and what is to come.
  lost=$(jq -rs 'map(.resources[0].providers[0].secretbox.keys) | def generation: .name | ltrimstr("key-") | tonumber;
    (.[0][0] | generation) as $used | [(.[1] - .[2])[] | generation | select(. <= $used)] | sort | map(tostring) | join(", ")' \
    "/$file" "$LAST/kube-apiserver/$file" "$BUNDLE/kube-apiserver/$file" 2>/dev/null) || return 0
  [[ ! $lost ]] || fail "this cluster's Secrets are encrypted with a key that Terraform's state lacks (generation $lost), and" \
    "nothing that runs has changed. The state is from before a rotation, or has lost the key. Deploy with the newest state," \
    'or see "Bring a key back" in Squall'"'s docs/troubleshooting.md."
}

# The cluster's objects are installed from the first controller.
install_kubectl() {
  local file
  file=$(binary kubectl)
  mkdir -p "$STATE/bin"
  ln -f "$file" "$STATE/bin/kubectl"
}

# ensure_staged [MODE]: every step that installs from a bundle starts with this. A bundle that is put back needs nothing new.
ensure_staged() {
  mkdir -p "$BUNDLE/registries"
  [[ $(cat /run/squall-staged 2>/dev/null) == "$BUNDLE" || ${1:-} == put-back ]] || stage
}
