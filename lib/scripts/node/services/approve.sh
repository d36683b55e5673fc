#!/usr/bin/env bash
# Approves a kubelet's request for a serving certificate, if it is for that Node's own name and addresses alone. Each
# controller runs this. It ends after a while and systemd starts it again, so a request that was early gets another look.
# shellcheck disable=SC2016
source "${0%/*}/common.sh"
source "$HERE/api.sh"

REQUESTS=/apis/certificates.k8s.io/v1/certificatesigningrequests

# Reads a request as PEM, and prints all that follows the heading of its names, a word each. A name may hold any text, so
# none of it is skipped: a word that is not one of the Node's then spoils the request.
requested_names() {
  openssl req -noout -text | jq -Rsr 'split("X509v3 Subject Alternative Name:")[1:] | join("?")
    | split("Signature Algorithm:")[:-1] | join("?") | gsub("IP Address:"; "IP:") | splits("[,\\s]+") | select(. != "")'
}

# own_names NODE: those of its names and addresses that no other Node has, spelt as openssl does.
own_names() {
  api GET '/api/v1/nodes?resourceVersion=0' | jq -r --arg node "$1" '
    def groups: split(":") | map(select(. != "") | sub("^0+(?=.)"; ""));
    def ipv6: ascii_upcase | split("::") | map(groups) | .[0] + [range(8 - (add | length)) | "0"] + .[1] | join(":");
    def names: "DNS:\(.metadata.name)", (.status.addresses[]? | if .type | endswith("IP") | not then "DNS:\(.address | ascii_downcase)"
      else "IP:\(.address | if contains(":") then ipv6 else . end)" end);
    [.items[] | select(.metadata.name == $node) | names] - [.items[] | select(.metadata.name != $node) | names] | .[]'
}

# objection REQUEST: prints why it may not be approved, if so.
objection() {
  local user pem wanted own foreign
  user=$(jq -r 'select(.spec.groups | index("system:nodes")).spec.username' <<<"$1")
  pem=$(jq -r '.spec.request | @base64d' <<<"$1")
  if [[ $user != system:node:* || $(openssl req -noout -subject -nameopt RFC2253 <<<"$pem") != "subject=CN=$user,O=system:nodes" ]]; then
    echo "it is not a kubelet's request under its own name"
    return
  fi
  wanted=$(requested_names <<<"$pem") && own=$(own_names "${user#system:node:}") || return
  foreign=$(grep -vxF -e "$own" <<<"${wanted:-nothing}") || return 0
  echo "it asks for what is not that Node's alone: ${foreign//$'\n'/ }"
}

# Until a deploy has made this, a controller manager may still sign with the cluster's CA.
until api GET /api/v1/namespaces/kube-system/configmaps/squall-kubelet-ca &>/dev/null; do sleep 1; done

while read -r request; do
  name=$(jq -r .metadata.name <<<"$request")
  why=$(objection "$request") || continue
  if [[ $why ]]; then say "leaving $name pending, as $why" && continue; fi
  # With its version, so that it is the very request that was read. Another controller may have been quicker.
  approval=$(jq -c '.status.conditions = [{type: "Approved", status: "True", reason: "SquallOwnAddresses"}]' <<<"$request")
  if api PUT "$REQUESTS/$(jq -r '.metadata.name | @uri' <<<"$request")/approval" "$approval" &>/dev/null; then say "approved $name"; fi
done < <(curl -fsgN --noproxy '*' --max-time 70 --cacert /etc/kubernetes/ca.crt "${API_ACCESS[@]}" \
  "$API_SERVER$REQUESTS?watch=true&timeoutSeconds=60&fieldSelector=spec.signerName=kubernetes.io/kubelet-serving" |
  jq -c --unbuffered 'select(.type == "ADDED").object | select(.status.conditions == null)')
