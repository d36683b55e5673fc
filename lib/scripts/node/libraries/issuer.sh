#!/usr/bin/env bash
# Tells which CA a certificate is from.

# is_signed_by CA CERTIFICATE: only the first certificate of each file counts, and it may have expired.
is_signed_by() {
  openssl verify -partial_chain -no_check_time -trusted <(openssl x509 -in "$1") "$2" &>/dev/null
}
