#!/usr/bin/env bash
# Usage: retire.sh [READY_SECONDS], without which it waits for no Node and no load balancer.
# Takes the controllers that the props no longer have out of the cluster, once all that they do have can carry it.
# Terraform destroys their machines only after this. Deploys cannot log in to them, so step-down.sh does their part.
# shellcheck disable=SC2016
source "${0%/*}/common.sh"
source "$HERE/failure.sh"
source "$HERE/install.sh"
source "$HERE/own-node.sh"
source "$HERE/pods.sh"
source "$HERE/etcd.sh"
source "$HERE/members.sh"

READY_SECONDS=${1:-}
# As a list, since the shell would take the brackets of an IPv6 address for a pattern.
mapfile -t STAYING < <(machine '.url, .peers[]')
STAY="The old controllers stay. Mend the cause and deploy again, or raise the generation of a new one that does not work"

# For jq, over the list of the controllers' Nodes. The only Node of a controller that stays never goes, whoever marks it.
NODES="$NODE_HOST"' def is_ready: any(.status.conditions[]?; .type == "Ready" and .status == "True");
  def machine: .metadata.labels["squall/machine"];
  def is_marked: .metadata.labels["squall/retiring"];
  [.items[] | select(is_marked | not) | machine] as $succeeded
  | def goes: (machine | IN($own[0].names[], $own[0].unreachable[]) | not) or (is_marked and (machine | IN($succeeded[])));'
nodes() { api GET "$CONTROLLER_NODES" | jq -r --slurpfile own "$HERE/machine.json" "$NODES $1"; }

# Each line has the name of a Node that goes, and its address unless one that stays has that now.
going_nodes() { nodes '[.items[] | select(goes | not) | host] as $taken | .items[] | select(goes) | "\(.metadata.name) \([host] - $taken | join(""))"'; }

# going_members CLUSTER: each line has an id and a client URL.
going_members() {
  etcd_call "$(local_etcd "$1")" cluster/member/list '{"linearizable":true}' | jq -r --slurpfile own "$HERE/machine.json" '
    .members[] | select((.peerURLs[0] | sub("[0-9]+$"; "") | IN($own[0] | .url, .peers[])) or (.name | IN($own[0].unreachable[])) | not)
    | "\(.ID) \(.clientURLs[0] // "")"'
}

is_open() { [[ $1 && $(port_state "$1" "$2" 3) == open ]]; }

# A learner refuses a linearizable read.
all_serve() {
  local url name
  for url in "${STAYING[@]}"; do
    for name in $(config '.etcd | keys[]'); do
      is_voting "$url$(etcd_port "$name")" || { echo "$name at $url$(etcd_port "$name") does not vote." && return 1; }
    done
    answers "${url}6443/readyz" || return
  done
}

# Where no old Node is Ready either, the pod network is missing or broken, and later steps see to that.
all_ready() {
  nodes '[.items[] | select(goes | not) | select(is_ready) | machine] as $ready | select(any(.items[]; goes and is_ready))
    | $own[0].names - $ready | select(. != []) | "Not Ready: \(join(", ")).\n" | halt_error'
}

# API servers tell themselves apart by the time at which they started.
start_time() { grep '^process_start_time_seconds '; }
balancer_picks_ours() {
  local url ours='' files=/etc/kubernetes/squall seen
  for url in "${STAYING[@]}"; do
    ours+=$(curl -fsSg --noproxy '*' --max-time 5 --cacert /etc/kubernetes/ca.crt --cert "$files/client.crt" --key "$files/client.key" \
      --connect-to "::${url#https://}6443" https://localhost/metrics/slis | start_time)$'\n' || return
  done
  seen=$(through_balancer /metrics/slis | start_time) && grep -qxF "$seen" <<<"$ours"
}

await_successors() {
  local delay
  (await "$HEALTH_SECONDS" "every controller that stays to vote and serve" all_serve) || fail "$STAY"
  [[ $READY_SECONDS && ${#alive[@]} != 0 ]] || return 0
  (await "$READY_SECONDS" "the Nodes of the controllers that stay (timeouts.readySeconds)" all_ready) ||
    fail "$STAY. To go on without this wait, set waitForReady: false"
  delay=$(machine '.balancer.blindSeconds // empty')
  if [[ $delay ]]; then
    sleep "$delay"
  elif [[ $(machine .balancer) != null ]]; then
    (await "$READY_SECONDS" "the load balancer to use a controller that stays (timeouts.readySeconds)" balancer_picks_ours) ||
      fail "$STAY. To go on without this wait, set waitForReady: false"
  fi
}

order() { api GET "$ORDERS/$(order_name "$1")"; }
give_order() {
  local name body proof
  name=$(order_name "$1") proof=$(order_proof "$1")
  # One that goes in the deploy which begins a rotation never gets the new key.
  [[ ! -f $AUTHORITIES/cluster-ca-previous.key ]] || proof+=" $(order_proof "$1" cluster-ca-previous)"
  body="{\"metadata\":{\"name\":\"$name\"},\"data\":{\"proof\":\"$proof\"}}"
  api PATCH "$ORDERS/$name" "$body" || api POST "$ORDERS" "$body"
}
# has_reached NODE STATE...: also once its API server is gone, without which it can tell nothing.
has_reached() { order "$1" | jq -e '.data.state | IN($ARGS.positional[])' --args "${@:2}" || has_stopped "$1"; }
has_stopped() { ! is_open "${alive[$1]}" 6443; }

# One at a time drains. Each then serves until the load balancer has noticed that it stops, which all may do at once.
step_down() {
  local name stopping=() seconds=$(($(config .timeouts.drainSeconds) + HEALTH_SECONDS))
  for name in "${!alive[@]}"; do
    await "$HEALTH_SECONDS" "the Node $name to be cordoned" api PATCH "/api/v1/nodes/$name" \
      '{"metadata":{"labels":{"squall/retiring":""}},"spec":{"unschedulable":true}}'
  done
  for name in "${!alive[@]}"; do
    say "retiring the controller $name"
    await "$HEALTH_SECONDS" "the API to take the order for $name" give_order "$name"
    if (await 45 "$name to answer" has_reached "$name" draining drained); then
      await "$seconds" "$name to drain. See journalctl -u squall-step-down there, or power it off" has_reached "$name" drained
      stopping+=("$name")
    else
      say "going on without $name drained or stopped"
    fi
  done
  for name in "${stopping[@]}"; do
    await $((HEALTH_SECONDS + 120)) "the API server of $name to stop. If it cannot, power it off" has_stopped "$name"
  done
}

# remove_member CLUSTER: succeeds once none is left to remove. etcd refuses a removal that would cost it its quorum, so
# those that are down may have to go first.
remove_member() {
  local own status going id url
  own=$(local_etcd "$1")
  going=$(going_members "$1") && status=$(etcd_call "$own" maintenance/status) || return
  [[ $going ]] || return 0
  while read -r id url; do
    [[ $id == "$(jq -r .leader <<<"$status")" ]] || continue
    etcd_call "$url" maintenance/transfer-leadership "$(jq -c '{targetID: .header.member_id}' <<<"$status")" || return
  done <<<"$going"
  while read -r id url; do etcd_call "$own" cluster/member/remove "{\"ID\":\"$id\"}" || true; done <<<"$going"
  return 1
}

forget() { api DELETE "$1" &>/dev/null || [[ $(api GET "$1" 2>&1 >/dev/null) == *"error: 404"* ]]; }

await "$HEALTH_SECONDS" "the API server on this controller" is_healthy kube-apiserver
going=$(going_nodes) members=''
for cluster in $(config '.etcd | keys[]'); do members+=$(going_members "$cluster"); done
[[ $going || $members ]] || exit 0

declare -A alive=()
while read -r name host; do if is_open "$host" 6443; then alive[$name]=$host; fi; done <<<"$going"
await_successors
step_down
for cluster in $(config '.etcd | keys[]'); do
  await "$HEALTH_SECONDS" "every controller that stays to vote and serve" all_serve
  await "$HEALTH_SECONDS" "$cluster to let its old members go" remove_member "$cluster"
done
while read -r name _; do
  [[ $name ]] || continue
  say "deleting the Node $name"
  await "$HEALTH_SECONDS" "the order for $name to be deleted" forget "$ORDERS/$(order_name "$name")"
  await "$HEALTH_SECONDS" "the Node $name to be deleted" forget "/api/v1/nodes/$name"
done <<<"$going"
