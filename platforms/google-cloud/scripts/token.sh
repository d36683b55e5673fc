#!/bin/bash
# Prints the token that Google signs for this instance. Only the full format names the instance.
# shellcheck disable=SC2154
curl -fsS --noproxy '*' --max-time 10 -H 'Metadata-Flavor: Google' --get --data-urlencode "audience=$audience" -d format=full \
  http://169.254.169.254/computeMetadata/v1/instance/service-accounts/default/identity
