#!/usr/bin/env bash
# What `squall status` asks of a machine. status/facts.ts has the shapes of the reports.
# shellcheck disable=SC2016

# Prints the paths that differ from what a deploy installed, but for those that the machine itself changes.
changed_files() {
  local list name directory=/etc/kubernetes/kube-apiserver own=(-e '')
  [[ -d $STATE/installed ]] || return 0
  for list in /etc/kubernetes/*/leaves; do
    while read -r name _; do own+=(-e "${list%/*}/$name.crt"); done <"$list"
  done
  if cmp -s "$directory/encryption.json" "$directory/encryption-before.json"; then own+=(-e "$directory/encryption.json"); fi
  for name in /etc/kubernetes/*/*.before; do
    if cmp -s "$name" "${name%.before}"; then own+=(-e "${name%.before}"); fi
  done
  for directory in "$STATE"/installed/*; do
    [[ -e $directory/.unfinished ]] || find "$directory" -type f -exec sha256sum {} +
  done | sed "s|  $STATE/installed/[^/]*|  |" | sha256sum --check --quiet 2>/dev/null | sed 's/: FAILED.*//' |
    grep -Fxv "${own[@]}"
  changed_manifests
}

# A started pod has a uid and a variable of its own, and etcd also its peers and perhaps a newer image. An API server may
# not verify kubelets yet.
changed_manifests() {
  local manifest original
  for manifest in /etc/kubernetes/manifests/*.json; do
    original=/etc/kubernetes/$(basename "$manifest" .json)/pod.json
    [[ -f $original ]] || continue
    jq -es 'map(del(.metadata.uid) | .spec.containers[0] |= (.env |= map(select(.name != "SQUALL_START"))
      | if .name | startswith("etcd") then del(.image) | .command |= map(select(startswith("--initial-cluster=") | not))
        else .command -= ["--kubelet-certificate-authority=/etc/kubernetes/kube-apiserver/kubelet-ca.crt"] end))
      | .[0] == .[1]' "$manifest" "$original" &>/dev/null || echo "$manifest"
  done
}

certificates() {
  local kubelet=/var/lib/kubelet/pki/kubelet-client-current.pem
  # That file also holds a key.
  jq -Rn --arg path "$kubelet" --arg pem "$(sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' "$kubelet" 2>/dev/null)" \
    'reduce inputs as $line ({($path): $pem}; .[input_filename] += $line + "\n")' \
    /dev/null /etc/kubernetes/*.crt /etc/kubernetes/*/*.crt
}

ask_etcd() {
  get --cacert "$OWN/etcd-ca.crt" --cert "$OWN/etcd-client.crt" --key "$OWN/etcd-client.key" -d '{}' "https://127.0.0.1:$1/v3/$2"
}

etcd_quota() { get "http://127.0.0.1:$1/metrics" | sed -n 's/^etcd_server_quota_backend_bytes //p'; }

backup() {
  local failed=false reason=''
  if grep -qsx 'squall_etcd_backup_failed 1' /var/lib/node-exporter/squall-backup.prom; then
    failed=true reason=$(journalctl --quiet --lines=1 --output=cat _SYSTEMD_UNIT=squall-backup.service)
  fi
  jq -n --argjson failed "$failed" --arg reason "$reason" --arg timer "$(systemctl is-active squall-backup.timer)" \
    --argjson succeeded "$(date -r "$STATE/backup-succeeded" +%s 2>/dev/null || echo null)" '$ARGS.named'
}

# An add-on's record gets its fingerprint once it is installed.
addons() {
  ask_api '/api/v1/namespaces/kube-system/secrets?labelSelector=squall/addons' | jq -c '[.items[]
    | {name: (.metadata.name | sub("^squall[.][^.]*[.]"; "")), installed: (try (.data.record | @base64d | fromjson | has("fingerprint")) catch false)}]'
}

# Those of add-ons that should have pods, and have none that is available.
stopped_workloads() {
  ask_api "/apis/apps/v1/$1" | jq -c '[.items[]
    | select((.spec.replicas // .status.desiredNumberScheduled) > 0 and (.status.availableReplicas // .status.numberAvailable // 0) == 0)
    | .metadata | {addon: (.annotations["squall/addon"] // .annotations["meta.helm.sh/release-name"] // empty | sub(".*/"; "")),
      name: "\(.namespace)/\(.name)"}]'
}

# One that fails before its first change leaves no trace in its record, but in the last log of that step.
failed_addon() {
  local logs=(/dev/null /var/log/squall/*-addons.sh.*)
  sed -n '/^Add-on .* failed while /p' "${logs[-1]}"
}

report config jq -c '{etcd, backup: (.backup != null and .etcd != {}), renewal, keys}' "$CONFIG"
report kubelet get http://127.0.0.1:10248/healthz
if is_controller; then
  report kube-apiserver ask_api /readyz
  while read -r name port; do
    report "$name" get "http://127.0.0.1:$((port + 2))/health?exclude=NOSPACE"
    report "$name/status" ask_etcd "$port" maintenance/status
    report "$name/members" ask_etcd "$port" cluster/member/list
    report "$name/quota" etcd_quota "$((port + 2))"
  done < <(jq -r '.etcd | to_entries[] | "\(.key) \(.value)"' "$CONFIG")
  report kube-controller-manager get -k https://127.0.0.1:10257/healthz
  report kube-scheduler get -k https://127.0.0.1:10259/healthz
  report nodes list_nodes
  report addons addons
  for kind in deployments daemonsets statefulsets; do report "$kind" stopped_workloads "$kind"; done
  report failed-addon failed_addon
  report backup backup
fi
report certificates certificates
report files changed_files
wait
