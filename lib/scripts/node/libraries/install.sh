#!/usr/bin/env bash
# Installs the components of the bundle that this script is part of. A copy of each records what is installed.
source "$HERE/images.sh"
[[ $ROLE != controller ]] || source "$HERE/certificates.sh"

# ctr would ask containerd for them at each call, and print them into a deploy's output.
export CONTAINERD_SUPPRESS_DEPRECATION_WARNINGS=true
BUNDLE=${HERE%/base/opt/squall}
INSTALLED=$STATE/installed
# The last bundle that became healthy.
LAST=$STATE/last
# Names the bundle that was installed whole, until a component changes or the machine restarts.
CONVERGED=/run/squall-converged

machine() { jq -r "$@" "$HERE/machine.json"; }
changed() { ! diff -rq "$BUNDLE/$1" "$INSTALLED/$1" &>/dev/null; }

# Until finished() is called, the component counts as changed.
unfinished() {
  rm -f "$CONVERGED"
  mkdir -p "$INSTALLED/$1"
  touch "$INSTALLED/$1/.unfinished"
}

finished() {
  sync --file-system /etc "$STATE"
  rm "$INSTALLED/$1/.unfinished"
}

put_files() {
  local mode path
  unfinished "$1"
  while read -r path; do
    [[ -f $BUNDLE/$1/$path ]] || rm -f "/$path" "$INSTALLED/$1/$path"
  done < <(find "$INSTALLED/$1" -mindepth 2 -type f -printf '%P\n')
  cp -a "$BUNDLE/$1/." "$INSTALLED/$1"
  while read -r mode path; do
    # A file made beside its target gets the right SELinux label.
    install -D -m "$mode" "$BUNDLE/$1/$path" "/$path.squall"
    mv -T "/$path.squall" "/$path"
  done < <(find "$BUNDLE/$1" -type f -printf '%m %P\n')
  [[ $ROLE != controller ]] || chain_leaves "/etc/kubernetes/${1/#base/squall}"
}

install_keys() {
  local directory=~core/.ssh/authorized_keys.d
  install -d -o core -g core -m 700 "${directory%/*}" "$directory"
  install -o core -g core -m 600 "$HERE/authorized_keys" "$directory/squall"
  # Flatcar's sshd reads only the file that this program puts together. It refuses an empty part.
  [[ -s $directory/squall ]] || rm "$directory/squall"
  if command -v update-ssh-keys >/dev/null; then update-ssh-keys -u core >/dev/null; fi
}

# sshd refuses every key while the list is missing, so it is on disk before sshd hears of it, and stays.
revoke_keys() {
  local list=/etc/ssh/squall_revoked_keys config=/etc/ssh/sshd_config.d/10-squall-revoked.conf
  [[ -f $HERE/revoked_keys ]] || return 0
  install -m 644 "$HERE/revoked_keys" "$list.new"
  sync "$list.new"
  mv "$list.new" "$list"
  [[ ! -s $config ]] || return 0
  sync /etc/ssh
  install -m 600 /dev/stdin "$config" <<<"RevokedKeys $list"
  # On Flatcar, each connection starts an sshd of its own.
  if systemctl is-active --quiet sshd; then systemctl reload sshd; fi
}

install_hosts() {
  local lines
  lines=$(sed '/ # squall$/d' /etc/hosts && sed 's/$/ # squall/' "$HERE/hosts")
  if [[ $lines != "$(</etc/hosts)" ]]; then
    install -m 644 /dev/stdin /etc/hosts.squall <<<"$lines"
    mv /etc/hosts.squall /etc/hosts
  fi
}

# The kubelet.sh of 0.1.0 loads the metadata rules without a record. If a pod runs, it has done so since the boot.
record_metadata_rules() {
  local rules=/etc/kubernetes/kubelet/metadata.nft
  if [[ -f $rules ]] && grep -qs 'nft -f' /opt/squall/kubelet.sh && [[ $(ctr tasks ls -q) ]]; then
    cp "$rules" /run/squall-metadata.nft
  fi
}

install_base_files() {
  put_files base
  install_keys
  revoke_keys
  install_hosts
}

install_base() {
  local units unit
  changed base || return 0
  # Another machine's name, or another SSH key, restarts nothing.
  if diff -rq -x hosts -x authorized_keys -x revoked_keys "$BUNDLE/base" "$INSTALLED/base" &>/dev/null; then
    install_base_files
    finished base
    return
  fi
  record_metadata_rules
  mapfile -t units <"$HERE/units"
  if [[ -f /opt/squall/units ]]; then
    while read -r unit; do
      [[ " ${units[*]} " == *" $unit "* ]] || systemctl disable --quiet --now "$unit" || true
    done </opt/squall/units
  fi
  [[ " ${units[*]} " == *" squall-backup.timer "* ]] || rm -f /var/lib/node-exporter/squall-backup.prom
  install_base_files
  systemctl restart systemd-modules-load systemd-sysctl
  [[ ! -f /etc/tmpfiles.d/squall.conf ]] || systemd-tmpfiles --create /etc/tmpfiles.d/squall.conf
  if systemctl is-active --quiet NetworkManager; then systemctl reload NetworkManager; fi
  systemctl enable --quiet "${units[@]}"
  systemctl restart "${units[@]}"
  finished base
}

# Containers go on running while containerd or the kubelet restarts.
restart_service() {
  put_files "$1"
  systemctl enable --quiet "$1"
  # A config that it rejected may have used up the starts that systemd allows.
  systemctl reset-failed "$1" 2>/dev/null || true
  systemctl restart "$1" || service_failed "$1"
  # Not every system's unit waits until containerd has read its config.
  [[ $1 != containerd ]] || (await 30 "containerd to answer; see whether a snippet stops it" ctr version) ||
    service_failed containerd
  finished "$1"
}

service_failed() {
  journalctl --unit "$1" --lines 15 --no-pager --output cat | cut -c1-400
  fail "$1 did not become healthy; its last lines are above"
}

install_runtime() {
  if changed registries; then
    put_files registries
    finished registries
  fi
  if changed containerd || ! systemctl is-active --quiet containerd; then restart_service containerd; fi
}

kubelet_is_healthy() { curl -fs --noproxy '*' --max-time 5 -o /dev/null http://127.0.0.1:10248/healthz; }

# pinning ROOT: the settings by which the kubelet of those files gives pods CPUs and memory of their own, if it does.
pinning() {
  jq -cS --slurpfile flags "$1/etc/kubernetes/kubelet/flags.json" '
    [.cpuManagerPolicy, .cpuManagerPolicyOptions, .reservedSystemCPUs, .kubeReserved.cpu, .systemReserved.cpu,
      .memoryManagerPolicy, .reservedMemory,
      ($flags[0][] | select(split("=")[0][2:] | IN("cpu-manager-policy", "cpu-manager-policy-options", "reserved-cpus",
        "kube-reserved", "system-reserved", "memory-manager-policy", "reserved-memory")))]
    | select(tostring | ascii_downcase | contains("static"))' "$1/etc/kubernetes/kubelet/config.json" 2>/dev/null || true
}

# changes_pinning BUNDLE: a kubelet does not start over checkpoints that were made under other such settings.
changes_pinning() { [[ -f /var/lib/kubelet/cpu_manager_state && $(pinning "") != "$(pinning "$1/kubelet")" ]]; }

# Whether this bundle has another kubelet, or another way of pinning pods to CPUs and memory.
needs_drain() {
  local launch=etc/kubernetes/kubelet/launch.json
  [[ $(jq .kubelet.version "/$launch") != "$(jq .kubelet.version "$BUNDLE/kubelet/$launch")" ]] || changes_pinning "$BUNDLE"
}

forget_pinning() {
  changes_pinning "$1" || return 0
  say "removing the kubelet's checkpoints of CPUs and memory"
  systemctl stop kubelet
  rm -f /var/lib/kubelet/{cpu,memory}_manager_state
}

install_kubelet() {
  local deadline=$((SECONDS + HEALTH_SECONDS))
  # The kubelet writes its Node's name at each start.
  if ! changed kubelet && kubelet_is_healthy && [[ -s $STATE/node-name ]]; then return; fi
  forget_pinning "$BUNDLE"
  say "starting the kubelet"
  restart_service kubelet
  until kubelet_is_healthy; do
    if ((SECONDS >= deadline || $(systemctl show --property NRestarts --value kubelet) > 2)); then service_failed kubelet; fi
    sleep 0.2
  done
}

# A kubelet gives its labels only to a Node that it registers. These two change while the Node stays: in a rotation, and
# when a new cluster's machine finds its Node in a snapshot. Only what differs is written, as a webhook may be down.
update_own_labels() {
  local patch
  patch=$(own_node GET | jq -c --slurpfile own /etc/kubernetes/kubelet/identity.json '.metadata.labels as $has
    | [$own[0].labels[] | split("=") | select((.[0] | IN("squall/key-generation", "squall/instance")) and $has[.[0]] != .[1])
      | {(.[0]): .[1]}] | add // empty | {metadata: {labels: .}}') || return
  [[ ! $patch ]] || own_node PATCH "$patch"
}

# Runs a command that installs this bundle. If it fails, the last bundle's own script puts that one back.
install_or_put_back() {
  local status
  set +e
  (
    set -e
    report_failures
    "$@"
  )
  status=$?
  set -e
  if ((status == 0)); then
    keep_bundle
  elif [[ -d $LAST ]] && ! diff -rq "$BUNDLE" "$LAST" >/dev/null; then
    say "putting the last bundle back"
    # The script of 0.1.0 would not.
    forget_pinning "$LAST"
    { [[ -s $LAST/base/opt/squall/${0##*/} ]] && bash "$LAST/base/opt/squall/${0##*/}" put-back; } ||
      fail "the change failed as shown above, and so did putting back the last bundle, $LAST. Mend the cause and deploy again"
    fail "the change failed as shown above, and this machine runs its last bundle again"
  else
    fail "the change failed as shown above, and this machine has no other bundle to go back to"
  fi
}

keep_bundle() {
  if diff -rq "$BUNDLE" "$LAST" &>/dev/null; then return; fi
  rm -rf "$LAST.new"
  cp -a "$BUNDLE" "$LAST.new"
  sync --file-system "$STATE"
  rm -rf "$LAST"
  mv "$LAST.new" "$LAST"
  remove_unused_downloads
}

# Prints a line of JSON for each download that this bundle may use.
wanted_downloads() {
  jq -c '.kubelet, .cniPlugins' "$BUNDLE/kubelet/etc/kubernetes/kubelet/launch.json"
  config -c '.binaries[]?'
}

remove_unused_downloads() {
  local wanted='' spec file
  while read -r spec; do wanted+=" $(download_path "$spec")"; done < <(wanted_downloads)
  for file in "$STATE"/downloads/*; do [[ $wanted == *"${file%.helm}"* ]] || rm "$file"; done
}
