#!/usr/bin/env bash
# What common.sh adds on a controller: the tools and credentials with which it works on the cluster.
# shellcheck disable=SC2034
export PATH=$STATE/bin:$PATH KUBECONFIG=/etc/kubernetes/squall/kubeconfig
# The local API server may be bound to this machine's name or address.
[[ ! ${no_proxy:-} ]] || no_proxy+=,$(jq -r '.apiServer | ltrimstr("https://")' "$HERE/machine.json")

# The API server's certificate names no controller's address, but every one is localhost.
use_local_api() {
  local files=/etc/kubernetes/squall
  API_SERVER=https://localhost
  API_ACCESS=(--connect-to "::$(jq -r '.apiServer | ltrimstr("https://")' "$HERE/machine.json")" --cert "$files/client.crt" --key "$files/client.key")
}

# prepare_kubelet NODE ADDRESSES: a controller's kubelet waits for no API.
prepare_kubelet() {
  source "$HERE/certificates.sh"
  sign_kubelet client cluster "$1"
  [[ ! -f $AUTHORITIES/kubelet-ca.key ]] || sign_kubelet server kubelet "$1" "DNS:$1,IP:${2//,/,IP:}"
  mkdir -p /etc/kubernetes/manifests
}

# binary NAME: prints the path of kubectl or helm.
binary() {
  local file
  file=$(download "$(config -c ".binaries.$1")")
  if [[ $1 == helm ]]; then
    [[ -f $file.helm ]] || {
      tar -xzOf "$file" --wildcards '*/helm' | install /dev/stdin "$file.part"
      mv "$file.part" "$file.helm"
    }
    file=$file.helm
  fi
  echo "$file"
}
