#!/usr/bin/env bash
# What a controller checks and decides in the two deploys of a rotation.
# shellcheck disable=SC2016
source "$HERE/api.sh"

key_generation() { config '.keys.generation // 0'; }

# Prints the id by which tokens name the key that signs them.
token_key_id() { openssl pkey -in "$1" -pubout -outform DER | openssl dgst -sha256 -binary | base64 | tr '+/' '-_' | tr -d =; }

# Prints the name of the ConfigMap that keys.sh makes once every controller signs with the keys of the installed bundle.
keys_record() { echo "squall-keys-$(openssl x509 -in /etc/kubernetes/squall/cluster-ca.crt -noout -pubkey | sha256sum | cut -c1-12)"; }

# each PATH FILTER [JQ_ARGUMENT...]: passes every object of a list through a filter. The path has a query.
each() {
  local page next=''
  while true; do
    page=$(api GET "$1&limit=500&continue=$next") || return
    jq -r "${@:3}" ".items[] | $2" <<<"$page" || return
    next=$(jq -r '.metadata.continue // "" | @uri' <<<"$page")
    [[ $next ]] || return 0
  done
}

# Those that have the cluster's CA or a token from before $since. Most programs read the CA only as they start.
OLD_PODS='select((.status.phase | IN("Succeeded", "Failed") | not) and .metadata.deletionTimestamp == null
  and (.status.startTime // $since) < $since and any(.spec.volumes[]? | ., .projected.sources[]?;
    .serviceAccountToken or .configMap.name == "kube-root-ca.crt"))'

# name_some WHAT ADVICE: reports the names in the input, if there are any.
name_some() {
  jq -Rnr --arg what "$1" --arg advice "$2" '[inputs] | select(. != [])
    | "- \($what): \(.[:20] | join(", "))\(if length > 20 then " and \(length - 20) more" else "" end). \($advice)"'
}

dependents_of_previous_keys() {
  local since ids='' pod
  since=$(api GET "/api/v1/namespaces/kube-system/configmaps/$(keys_record)" | jq -r .metadata.creationTimestamp) || return
  for pod in kube-apiserver kube-controller-manager; do
    ids+=" $(token_key_id "$BUNDLE/$pod/etc/kubernetes/$pod/service-account.key")"
  done
  each "/api/v1/nodes?labelSelector=squall/key-generation!=$(key_generation)" .metadata.name |
    name_some Nodes "Replace each, or delete it if its machine is gone." || return
  each '/api/v1/pods?' "$OLD_PODS"' | .metadata | "\(.namespace)/\(.name)"' --arg since "$since" |
    name_some Pods "Have them made anew, as with kubectl rollout restart." || return
  each '/api/v1/secrets?fieldSelector=type=kubernetes.io/service-account-token' 'select(.data.token)
    | select((try (.data.token | @base64d | split(".")[0] | gsub("-"; "+") | gsub("_"; "/") | @base64d | fromjson.kid) catch null)
      // "none" | IN($ids | split(" ")[]) | not) | .metadata | "\(.namespace)/\(.name)"' --arg ids "$ids" |
    name_some "Token Secrets" "Remove data.token from each, and give the new token that appears there to those who use it."
}

# Once it has passed, a deploy goes on without it, since the API may be down by then.
check_end_of_rotation() {
  local generation found back='nothing that runs has changed. To deploy other changes meanwhile, put trustPrevious: true back'
  generation=$(key_generation)
  [[ -f $AUTHORITIES/cluster-ca-previous.key && $(jq .keys.generation /opt/squall/node.json) == "$generation" ]] || return 0
  [[ $(cat "$STATE/previous-keys-unused" 2>/dev/null) != "$generation" ]] || return 0
  found=$(dependents_of_previous_keys 2>&1) || fail "could not ask the API whether anything needs the previous keys, and $back. $found"
  [[ ! $found ]] || fail "these still need the previous keys:"$'\n'"$found"$'\n'"Deploy again once they are gone; $back"
  echo "$generation" >"$STATE/previous-keys-unused"
}

# A CA of the user's may forbid a CA below it, or limit its names.
check_start_of_rotation() {
  local AUTHORITIES=$BUNDLE/base/etc/kubernetes/squall list name ca why
  rm -f "$STATE/previous-keys-unused"
  for list in "$BUNDLE"/*/etc/kubernetes/*/leaves; do
    while read -r name ca; do
      # openssl would let this pass where both CAs have one name, but Kubernetes would not.
      [[ $(openssl x509 -in "$AUTHORITIES/$ca-ca-previous.crt" -noout -ext basicConstraints) != *pathlen:0* ]] ||
        fail "the previous $ca CA has pathlen:0, so it cannot vouch for the new one. Nothing that runs has changed; put the props back"
      why=$(openssl verify -partial_chain -no_check_time -trusted "$AUTHORITIES/$ca-ca-previous.crt" \
        -untrusted <(cross_certificate "$ca") "${list%/*}/$name.crt" 2>&1) ||
        fail "the previous $ca CA cannot vouch for the new one, and nothing that runs has changed. Put the props back. $why"
    done <"$list"
  done
}

check_rotation() { if [[ $(config .keys.trustPrevious) == true ]]; then check_start_of_rotation; else check_end_of_rotation; fi; }

# Whether every API server takes what the new keys sign. One that shows a certificate of the new CA does.
may_use_new_keys() {
  local url urls signer=$BUNDLE/kube-controller-manager/etc/kubernetes/kube-controller-manager/signer.crt
  [[ $(cat "$STATE/key-generation" 2>/dev/null) != "$(key_generation)" ]] || return 0
  mapfile -t urls < <(machine '.peers[]')
  for url in "${urls[@]}"; do
    curl -sg --noproxy '*' --max-time 5 --cacert "$signer" --connect-to "::${url#https://}6443" -o /dev/null https://localhost/livez || return
  done
  record key-generation "$(key_generation)"
}

# choose_signers DIRECTORY: what these sign comes with no cross-certificate, so until then a pod gets the previous ones.
choose_signers() {
  local file files=("$1"/*.before)
  if ((${#files[@]} == 0)) || may_use_new_keys; then return; fi
  for file in "${files[@]}"; do cp "$file" "${file%.before}"; done
}

# Has converge start again those pods that sign with a previous key.
switch_signers() {
  local pod
  [[ $(config .keys.trustPrevious) == true ]] || return 0
  for pod in kube-apiserver kube-controller-manager; do
    if cmp -s "/etc/kubernetes/$pod"/service-account.key{,.before}; then unfinished "$pod"; fi
  done
  record key-generation "$(key_generation)"
}
