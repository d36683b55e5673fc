#!/usr/bin/env bash
# Usage: keys.sh [restart]
# Runs once every controller signs with new keys, be that after a rotation or in a cluster made from another's snapshot.
# With "restart", the pods of Squall's own workloads are made anew. namespaces.json lists those of the pod network.
# shellcheck source=/dev/null disable=SC2016
source /opt/squall/common.sh
source /opt/squall/rotation.sh

CONFIG_MAPS=/api/v1/namespaces/kube-system/configmaps
CA=$(openssl x509 -in /etc/kubernetes/ca.crt)

is_published() {
  local late
  late=$(each '/api/v1/configmaps?fieldSelector=metadata.name=kube-root-ca.crt' \
    'select(.data["ca.crt"] | gsub("\\s"; "") | contains($ca | gsub("\\s"; "")) | not).metadata.namespace' --arg ca "$CA") || return
  [[ ! $late ]] || { echo "Not in: ${late//$'\n'/, }." && return 1; }
}

# Prints since when pods get the new CA and tokens.
start_time() {
  local name
  name=$(keys_record)
  { api GET "$CONFIG_MAPS/$name" 2>/dev/null || api POST "$CONFIG_MAPS" "{\"metadata\":{\"name\":\"$name\"}}"; } |
    jq -er .metadata.creationTimestamp
}

# The annotation is the same at each try, so a workload restarts once.
restart_own_workloads() {
  local since addons paths kind path
  since=$(start_time) || return
  addons=$(each '/api/v1/namespaces/kube-system/secrets?labelSelector=squall/addons' '.metadata.name | sub("^squall[.][^.]*[.]"; "")') || return
  for kind in daemonsets deployments statefulsets; do
    paths=$(each "/apis/apps/v1/$kind?" 'select(.spec.template.metadata.annotations["squall/keys-since"] != $since).metadata
      | select(.creationTimestamp < $since and (.annotations["squall/addon"] or (.namespace | IN($namespaces[0][]))
        or (.annotations["meta.helm.sh/release-name"] | IN($addons | split("\n")[]))))
      | "/apis/apps/v1/namespaces/\(.namespace)/\($kind)/\(.name)"' \
      --arg since "$since" --arg kind "$kind" --arg addons "$addons" --slurpfile namespaces namespaces.json) || return
    for path in $paths; do
      api PATCH "$path" "{\"spec\":{\"template\":{\"metadata\":{\"annotations\":{\"squall/keys-since\":\"$since\"}}}}}" >/dev/null || return
    done
  done
}

# API servers only add to this list of CAs, by which aggregated APIs, the scheduler and the controller manager let clients in.
forget_other_cas() {
  local path=$CONFIG_MAPS/extension-apiserver-authentication most
  most=$(api GET "$path" | jq '[.data["client-ca-file", "requestheader-client-ca-file"] | [scan("BEGIN CERTIFICATE")] | length] | max') || return
  ((most > $(grep -c 'BEGIN CERTIFICATE' /etc/kubernetes/ca.crt))) || return 0
  api DELETE "$path" >/dev/null
  return 1
}

await "$HEALTH_SECONDS" "aggregated APIs to be told of the cluster's own CAs alone" forget_other_cas
[[ ${1:-} ]] || exit 0
say "restarting the pods of add-ons, which have the CA and tokens from before"
await "$HEALTH_SECONDS" "the controller manager to give every namespace the new CA" is_published
await "$HEALTH_SECONDS" "the workloads of add-ons to be restarted" restart_own_workloads
