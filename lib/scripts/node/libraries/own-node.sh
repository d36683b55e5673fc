#!/usr/bin/env bash
# What a controller does to its own Node.
# shellcheck disable=SC2016
source "$HERE/worker.sh"

ORDERS=/api/v1/namespaces/kube-system/configmaps
# order_name NODE: the ConfigMap that tells a controller to step down.
order_name() { echo "squall-retire-$1"; }
# order_proof NODE [CA]: many add-ons may write that ConfigMap, but only controllers can work this out.
order_proof() { { echo "$1" && cat "/etc/kubernetes/squall/${2:-cluster-ca}.key"; } | sha256sum | cut -c1-64; }

# A kubelet sets labels and taints only as it registers, and may not give itself the role's label. Only what differs is
# written, since a webhook that is down would refuse that. Our own labels tell what we did, so that others' changes stay.
update_node() {
  local node patch
  node=$(own_node GET) || return
  if jq -e '.metadata.labels["squall/retiring"]' <<<"$node" >/dev/null; then
    api DELETE "$ORDERS/$(order_name "$(<"$STATE/node-name")")" &>/dev/null || true
  fi
  patch=$(jq -c --argjson schedulable "$(machine '.schedulable // false')" '
    "node-role.kubernetes.io/control-plane" as $role | .metadata.labels as $labels
    | [.spec.taints[]? | select(.key != $role)] as $taints
    | def labels($new): {metadata: {labels: $new}};
      def takes_pods($yes; $no): labels({"squall/schedulable": $yes, "node.kubernetes.io/node": $yes,
        "node.kubernetes.io/exclude-from-external-load-balancers": $no}) * {metadata: (.metadata | {resourceVersion})};
    [ (select($labels[$role] | not) | labels({($role): ""})),
      (select($labels["squall/retiring"]) | labels({"squall/retiring": null}) + {spec: {unschedulable: null}}),
      (select($schedulable and ($labels["squall/schedulable"] | not)) | takes_pods(""; null) + {spec: {$taints}}),
      (select($labels["squall/schedulable"] and ($schedulable | not))
        | takes_pods(null; "") + {spec: {taints: ($taints + [{key: $role, effect: "NoSchedule"}])}})]
    | select(. != []) | reduce .[] as $part ({}; . * $part)' <<<"$node") || return
  [[ ! $patch ]] || own_node PATCH "$patch"
}

# A Node of an earlier machine of this controller is left to retire.sh, as that machine may still serve.
settle_node() {
  local name
  [[ ! -d $LAST ]] || register_again
  await "$HEALTH_SECONDS" "the kubelet to register" update_node
  await "$HEALTH_SECONDS" "the Node to take its labels" update_own_labels
  await "$HEALTH_SECONDS" "the Node to be uncordoned" uncordon
  for name in $(api GET "$CONTROLLER_NODES,squall/machine=$(machine .name),!squall/retiring" | jq -r '.items[].metadata.name'); do
    [[ $name == "$(<"$STATE/node-name")" ]] ||
      api PATCH "/api/v1/nodes/$name" '{"metadata":{"labels":{"squall/retiring":""}}}' >/dev/null
  done
}
