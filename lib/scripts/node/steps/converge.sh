#!/usr/bin/env bash
# Usage: converge.sh install | verify | new-key | verify-kubelets SECONDS | put-back
# Restarts what this bundle changes on a controller and waits for its health, or puts the last bundle back and fails.
source "${0%/*}/common.sh"
source "$HERE/controller.sh"

begin_step "$1"
if [[ $1 == put-back ]]; then
  converge
  exit
fi

if [[ $1 == new-key ]]; then
  # Every API server can read the newest key by now, so this one may write with it.
  generation=/etc/kubernetes/kube-apiserver/encryption-generation
  if [[ $(<"$generation") != "$(cat "$STATE/encryption-generation" 2>/dev/null || echo 0)" ]]; then
    unfinished kube-apiserver
    record encryption-generation "$(<"$generation")"
  fi
  switch_signers
fi
[[ $1 != verify-kubelets ]] || begin_verifying "$2"

if ! is_converged &>/dev/null; then
  prepare_node
  join_clusters
  if { changed etcd || changed kube-apiserver; } && has_data etcd && is_healthy etcd 2>/dev/null; then
    save_snapshot "$STATE/snapshots/before-deploy.db"
  fi
  install_or_put_back converge
fi
[[ $1 != verify ]] || retire_events
