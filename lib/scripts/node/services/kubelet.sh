#!/usr/bin/env bash
# The command of kubelet.service: gets what the kubelet needs, finds out who the node is, and becomes the kubelet.
source "${0%/*}/common.sh"
source "$HERE/images.sh"
# shellcheck disable=SC2164
cd /etc/kubernetes/kubelet

program=$(jq -r .path launch.json)
file=$(download "$(jq -c .kubelet launch.json)")
if ! cmp -s "$file" "$program"; then
  install -D "$file" "$program.new"
  mv "$program.new" "$program"
  [[ ! -e /sys/fs/selinux/enforce ]] || restorecon "$program" || true
fi

file=$(download "$(jq -c .cniPlugins launch.json)")
if [[ ! -f /opt/cni/.${file##*/} ]]; then
  mkdir -p /opt/cni/bin
  tar -xzf "$file" -C /opt/cni/bin --no-same-owner
  rm -f /opt/cni/.[0-9a-f]*
  touch "/opt/cni/.${file##*/}"
fi

pause=$(config .images.pause)
has_image "$pause" || pull "$pause" /etc/containerd/certs.d /var/lib/kubelet/config.json
ctr images label "$pause" io.cri-containerd.pinned=pinned >/dev/null

# Once for each boot and content, because the nft of Flatcar LTS crashes when kube-proxy's rules are there.
# As an argument, because SELinux lets nft read neither this file nor a pipe.
if [[ -f metadata.nft ]] && ! cmp -s metadata.nft /run/squall-metadata.nft; then
  nft "$(<metadata.nft)"
  cp metadata.nft /run/squall-metadata.nft
fi

found=
[[ ! -f $HERE/identity.sh ]] || found=$(bash "$HERE/identity.sh")
identity() { sed -n "s/^$1=//p" <<<"$found"; }
name=$(jq -r '.name // empty' identity.json)
: "${name:=$(identity NODE_NAME)}" "${name:=${HOSTNAME,,}}"
[[ $name != localhost* ]] || fail "the node has no hostname yet"
echo "$name" >"$STATE/node-name"

addresses=$(identity NODE_IP)
[[ $addresses ]] || addresses=$(bash "$HERE/addresses.sh")

[[ $ROLE != controller ]] || prepare_kubelet "$name" "$addresses"

provider=$(identity PROVIDER_ID)
mapfile -d '' flags < <(
  jq -j '"--node-labels=\(.labels | join(","))\u0000",
    (.taints // [] | select(. != []) | "--register-with-taints=\(join(","))\u0000")' identity.json
  jq -j '.[] + "\u0000"' flags.json
)
unset KUBECONFIG http_proxy https_proxy
exec "$program" --hostname-override="$name" --node-ip="$addresses" ${provider:+--provider-id="$provider"} "${flags[@]}"
