#!/usr/bin/env bash
# Usage: converge-worker.sh CONCURRENCY | put-back
# Brings a worker to this bundle. One that runs already waits for its turn, and drains for a new kubelet, for a new CA,
# or for another way of pinning pods to CPUs and memory.
source "${0%/*}/common.sh"
source "$HERE/staging.sh"
source "$HERE/worker.sh"
source "$HERE/issuer.sh"
source "$HERE/turn.sh"

PKI=/var/lib/kubelet/pki
CLIENT=$PKI/kubelet-client-current.pem
SERVING=$PKI/kubelet-server-current.pem
SERVING_CA=$BUNDLE/kubelet/etc/kubernetes/kubelet/serving-ca.crt

is_ready() { own_node GET | jq -e 'any(.status.conditions[]?; .type == "Ready" and .status == "True")'; }
has_old_certificate() { [[ -f $CLIENT ]] && ! is_signed_by "$BUNDLE/base/etc/kubernetes/ca.crt" "$CLIENT"; }

# A kubelet without a certificate asks for one. The old one is kept, for a bundle that is put back.
set_old_certificates_aside() {
  if has_old_certificate; then
    unfinished kubelet
    mv "$CLIENT" "$CLIENT.previous"
  fi
  [[ -f $SERVING_CA ]] && ! is_signed_by "$SERVING_CA" "$SERVING" || return 0
  unfinished kubelet
  rm -f "$SERVING"
  # Until it has a signed one, it shows the one that it made itself. That is for other names, so it asks at once.
  if [[ -f $PKI/kubelet.key ]]; then
    cat "$PKI"/kubelet.{crt,key} | install -m 600 /dev/stdin "$PKI/kubelet-server-own.pem"
    ln -s "$PKI/kubelet-server-own.pem" "$SERVING"
  fi
}

converge() {
  install_base
  install_runtime
  [[ ${1:-} == put-back ]] || set_old_certificates_aside
  install_kubelet
  register_again
  (await "$HEALTH_SECONDS" "the kubelet to register at $API_SERVER" own_node GET) || service_failed kubelet
  await "$HEALTH_SECONDS" "the Node to take its labels" update_own_labels
  [[ ! -f $SERVING_CA || ${1:-} == put-back ]] ||
    await "$HEALTH_SECONDS" "its serving certificate; see journalctl -u squall-approve on a controller" \
      is_signed_by "$SERVING_CA" "$SERVING"
  [[ ! ${was_ready:-} ]] || await "$HEALTH_SECONDS" "the Node to be Ready again" is_ready
  await "$HEALTH_SECONDS" "the Node to be uncordoned" uncordon
}

ensure_staged "$1"
if [[ $1 == put-back ]]; then
  [[ -f $CLIENT || ! -f $CLIENT.previous ]] || mv "$CLIENT.previous" "$CLIENT"
  converge put-back
  exit
fi

if { changed kubelet || changed containerd; } && [[ -d $LAST && -f $CLIENT ]] && kubelet_is_healthy && [[ -s $STATE/node-name ]]; then
  register_again
  take_turn "$1"
  trap end_turn EXIT
  was_ready=$(is_ready 2>/dev/null) || was_ready=
  if needs_drain || has_old_certificate; then
    say "draining"
    drain
  fi
fi
install_or_put_back converge
