#!/usr/bin/env bash
# Signs certificates with the CAs that a controller holds.
source "$HERE/issuer.sh"

AUTHORITIES=/etc/kubernetes/squall

# cross_certificate CA: in the overlap of a rotation, the CA's name and key as the previous CA signs them. With it, those
# who know only the previous CA take what this one signs. Terraform could not keep the bytes of the name of a user's CA.
cross_certificate() {
  local ca=$AUTHORITIES/$1-ca id
  [[ -f $ca-previous.key ]] || return 0
  id=$(openssl x509 -in "$ca.crt" -noout -ext subjectKeyIdentifier 2>/dev/null | tail -n +2)
  openssl x509 -x509toreq -in "$ca.crt" -key "$ca.key" |
    openssl x509 -req -CA "$ca-previous.crt" -CAkey "$ca-previous.key" -set_serial "0x$(openssl rand -hex 16)" -days 3650 \
      -extfile <(printf '%s\n' basicConstraints=critical,CA:TRUE keyUsage=keyCertSign "subjectKeyIdentifier=${id:-hash}" \
        authorityKeyIdentifier=keyid) 2>/dev/null
}

# sign CA: turns the request on standard input into a certificate, with the request's names and usages.
sign() {
  openssl x509 -req -CA "$AUTHORITIES/$1-ca.crt" -CAkey "$AUTHORITIES/$1-ca.key" \
    -set_serial "0x$(openssl rand -hex 16)" -days "$(config .renewal.days)" -copy_extensions copy 2>/dev/null &&
    cross_certificate "$1"
}

# chain_leaves DIRECTORY: adds the cross-certificates to those that a bundle has just put there.
chain_leaves() {
  local name ca
  [[ -f $1/leaves ]] || return 0
  while read -r name ca; do cross_certificate "$ca" >>"$1/$name.crt"; done <"$1/leaves"
}

# Signs anew those of a component's certificates that are close to expiry, and prints their names.
renew_leaves() {
  local name ca leaf seconds
  seconds=$(config .renewal.beforeSeconds)
  while read -r name ca; do
    leaf=/etc/kubernetes/$1/$name
    if ! openssl x509 -in "$leaf.crt" -noout -checkend "$seconds" >/dev/null; then
      openssl x509 -x509toreq -in "$leaf.crt" -key "$leaf.key" -copy_extensions copy | sign "$ca" |
        install -m 600 /dev/stdin "$leaf.new" || fail "could not renew $leaf.crt"
      sync "$leaf.new"
      mv "$leaf.new" "$leaf.crt"
      say "renewed $leaf.crt"
    fi
  done <"/etc/kubernetes/$1/leaves"
}

# sign_kubelet client|server CA NODE [NAMES]: gives the kubelet a certificate, unless it has a valid one. It renews that itself.
sign_kubelet() (
  umask 077
  mkdir -p /var/lib/kubelet/pki
  cd /var/lib/kubelet/pki || exit
  if subject=$(openssl x509 -in "kubelet-$1-current.pem" -noout -checkend 600 -subject -nameopt multiline 2>/dev/null) &&
    [[ $subject$'\n' == *"= system:node:$3"$'\n'* ]] && is_signed_by "$AUTHORITIES/$2-ca.crt" "kubelet-$1-current.pem"; then
    exit
  fi
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out first.key
  # openssl would refuse a common name of more than 64 characters, and a Node's name may be longer.
  printf '%s\n' openssl_conf=init '[init]' stbl_section=sizes '[sizes]' commonName=max:300 \
    '[req]' distinguished_name=name '[name]' >first.cnf
  OPENSSL_CONF=first.cnf openssl req -new -key first.key -subj "/O=system:nodes/CN=system:node:$3" ${4:+-addext "subjectAltName=$4"} \
    -addext keyUsage=digitalSignature -addext "extendedKeyUsage=$1Auth" | sign "$2" >"kubelet-$1-first.pem"
  cat first.key >>"kubelet-$1-first.pem"
  rm first.key first.cnf
  ln -sfn "$PWD/kubelet-$1-first.pem" "kubelet-$1-current.pem"
)
