#!/usr/bin/env bash
# Brings a controller to the bundle that this script is part of.
source "$HERE/staging.sh"
source "$HERE/own-node.sh"
source "$HERE/pods.sh"
source "$HERE/etcd.sh"
source "$HERE/members.sh"
source "$HERE/records.sh"
source "$HERE/serving.sh"

components() { config '(.etcd | keys[]), "kube-\("apiserver", "controller-manager", "scheduler")"'; }

# etcd cannot open data of a later minor, so putting a bundle back must not take its image back that far.
etcd_image() {
  local image minor newest=''
  image=$(config .images.etcd)
  minor=$(etcd_minor "$image")
  if [[ -f $STATE/etcd-image ]]; then newest=$(<"$STATE/etcd-image"); fi
  if [[ $newest ]] && ((minor > 0 && minor < ${newest%% *})); then echo "${newest#* }" && return; fi
  if [[ $1 == healthy ]]; then record etcd-image "$minor $image"; fi
  echo "$image"
}

# Starts a pod with the files that are in place.
start_component() {
  local filter=.
  if [[ $1 != etcd* ]]; then
    [[ $1 != kube-apiserver ]] || filter=$(verification_filter)
    start_pod "$1" "$filter"
    return
  fi
  install -d -m 700 "/var/lib/$1"
  # Only a member's first start reads its list of peers, so a change of size restarts no other.
  # shellcheck disable=SC2016
  start_pod "$1" --arg image "$(etcd_image wanted)" --arg peers "$(cat "$STATE/$1-joined" 2>/dev/null)" \
    '.spec.containers[0] |= (.image = $image | .command += [$peers | select(. != "") | "--initial-cluster=\(.)"])'
}

# For a step that fails. Without its data, an etcd cannot run, and the control plane has no use.
start_what_is_stopped() {
  local name
  [[ -d $LAST ]] && { [[ $(etcd_port etcd) == null ]] || has_data etcd; } || return 0
  for name in $(components); do
    if is_started "$name" || [[ ! -f /etc/kubernetes/$name/pod.json ]] || { [[ $name == etcd* ]] && ! has_data "$name"; }; then continue; fi
    say "starting $name again"
    (start_component "$name") || say "could not start $name"
  done
}

# Puts a pod's files in place, and starts it.
install_pod() {
  local directory=/etc/kubernetes/$1
  say "starting $1"
  put_files "$1"
  renew_leaves "$1"
  if [[ -f $directory/encryption-before.json ]] && (($(cat "$STATE/encryption-generation" 2>/dev/null || echo 0) < $(<"$directory/encryption-generation"))); then
    cp "$directory/encryption-before.json" "$directory/encryption.json"
  fi
  choose_signers "$directory"
  start_component "$1"
  finished "$1"
}

# A pod that keeps crashing is started afresh, since the kubelet would make it wait for up to five minutes.
needs_start() {
  changed "$1" || ! is_started "$1" || { ! is_healthy "$1" 2>/dev/null && (($(restarts "$1") > 0)); }
}

another_api_server() {
  local url urls
  mapfile -t urls < <(machine '.peers[]')
  for url in "${urls[@]}"; do answers "${url}6443/readyz" && return; done
  return 1
}

# It goes on without one, since the others may need this very change.
await_another_api_server() {
  if [[ $(machine '.peers | length') != 0 ]] && is_healthy kube-apiserver 2>/dev/null; then
    (await 60 "another API server to be ready" another_api_server) || true
  fi
}

converge_pods() {
  local name etcds=() others=() api=''
  for name in $(config '.etcd | keys[]'); do if needs_start "$name"; then etcds+=("$name"); fi; done
  for name in kube-controller-manager kube-scheduler; do if needs_start "$name"; then others+=("$name"); fi; done
  if needs_start kube-apiserver; then api=1; fi

  for name in "${etcds[@]}"; do prepare_to_stop "$name"; done
  # With the API server stopped first, its clients have moved on by the time that its etcd restarts.
  # Its clients go with it. Otherwise they restart in place, which spares the kubelet's slow removal of a pod.
  if [[ $api ]]; then
    await_another_api_server
    stop_pods kube-apiserver "${others[@]}"
  fi
  for name in "${etcds[@]}"; do
    prepare_to_stop "$name"
    install_pod "$name"
  done
  for name in $(config '.etcd | keys[]'); do
    await_etcd "$name"
    announce_url "$name"
    etcd_image healthy >/dev/null
  done
  [[ ! $api ]] || install_pod kube-apiserver
  await_pod kube-apiserver
  for name in "${others[@]}"; do install_pod "$name"; done
  # The kubelet then shows the new manifest in the API.
  [[ ! $api ]] || others=()
  for name in "${etcds[@]}" "${others[@]}"; do api DELETE "/api/v1/namespaces/kube-system/pods/$name-$(<"$STATE/node-name")" &>/dev/null || true; done
  await_pod kube-controller-manager
  await_pod kube-scheduler
}

# Pods need a kubelet. One that runs already is left for last.
prepare_node() {
  [[ -d $LAST ]] || install_base
  if ! kubelet_is_healthy || [[ ! -s $STATE/node-name ]]; then
    install_base
    install_runtime
    install_kubelet
  fi
}

# Whether the last work on this machine brought it to this bundle, and all of it still answers.
is_converged() {
  local name
  [[ $(cat "$CONVERGED" 2>/dev/null) == "$BUNDLE" ]] && diff -rq "$BUNDLE" "$LAST" || return
  for name in $(components); do is_started "$name" && is_healthy "$name" || return; done
  kubelet_is_healthy && [[ -s $STATE/node-name ]]
}

converge() {
  install_base
  renew_leaves squall
  install_runtime
  prepare_node
  converge_pods
  if [[ $(machine .schedulable) == true && -d $LAST ]] && needs_drain; then
    say "draining"
    drain
  fi
  install_kubelet
  settle_node
  echo "$BUNDLE" >"$CONVERGED"
}

# begin_step [MODE]: every step that uses this library starts with this.
begin_step() {
  ensure_staged "${1:-}"
  # A controller that gets a step is wanted after all.
  rm -f "$STATE/retiring"
  check_kubelet_stops_pods
  trap '(($? == 0)) || start_what_is_stopped' EXIT
  mend_records
}
