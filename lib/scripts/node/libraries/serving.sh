#!/usr/bin/env bash
# When an API server begins to verify kubelets. In a live cluster that is only once each has a signed certificate.
# shellcheck disable=SC2016

KUBELET_CA=/etc/kubernetes/kube-apiserver/kubelet-ca.crt

# Prints a jq filter for the API server's manifest.
verification_filter() {
  if [[ -f $KUBELET_CA && -d $LAST && ! -f $LAST/kube-apiserver$KUBELET_CA ]]; then record kubelets-unverified ''; fi
  if [[ ! -f $STATE/kubelets-unverified ]]; then echo . && return; fi
  echo ".spec.containers[0].command -= [\"--kubelet-certificate-authority=$KUBELET_CA\"]"
}

# Fails while a kubelet shows another certificate. One that does not answer is off, and has no logs to lose.
kubelets_are_verified() {
  local nodes name host status late=()
  nodes=$(each '/api/v1/nodes?' "$NODE_HOST"' select(all(.status.conditions[]?; .type != "Ready" or .status != "Unknown"))
    | "\(.metadata.name) \(host)"') || return
  while read -r name host; do
    status=0
    curl -sg --noproxy '*' --max-time 3 --cacert "$KUBELET_CA" -o /dev/null "https://$host:10250/" || status=$?
    # The handshake failed, or the certificate did.
    if ((status == 35 || status == 60)); then late+=("$name"); fi
  done <<<"$nodes"
  ((${#late[@]} == 0)) || { echo "These have none: ${late[*]}." && return 1; }
}

# begin_verifying SECONDS: has converge start the API server again, if it does not verify yet.
begin_verifying() {
  [[ -f $STATE/kubelets-unverified ]] || return 0
  (await "$1" "every kubelet to show a signed certificate (timeouts.readySeconds)" kubelets_are_verified) ||
    fail "this API server does not verify kubelets yet, so logs and exec work as before. See journalctl -u squall-approve," \
      "replace workers that this stack does not manage, and deploy again; or take verifyKubelets out"
  unfinished kube-apiserver
  rm "$STATE/kubelets-unverified"
}
