#!/usr/bin/env bash
# Lets the groups in groups.json, and no others, ask for their own Nodes' certificates.
# shellcheck source=/dev/null
source /opt/squall/common.sh

jq '{subjects: [unique[] | {apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: .}]}' groups.json >patch.json
await "$HEALTH_SECONDS" "the API to let workers join" \
  kubectl patch clusterrolebinding squall:join-request squall:join-approve --type=merge --patch-file=patch.json --request-timeout=30s
