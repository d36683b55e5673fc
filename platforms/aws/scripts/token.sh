#!/bin/bash
# Prints the token that STS signs for this instance. machine.ts sets metadata above this. Keys pass only through pipes.
# shellcheck disable=SC2154
ask() { curl -fsS -K - --noproxy '*' -m 10 "${@:2}" "$metadata/latest/$1"; }
session=$(ask api/token -X PUT <<<'-H X-aws-ec2-metadata-token-ttl-seconds:60')
get() { ask "meta-data/$1" <<<"-H X-aws-ec2-metadata-token:$session"; }
region=$(get placement/region)
answer=$(get "iam/security-credentials/$(get iam/security-credentials/)" |
  jq -r '"-u \(.AccessKeyId):\(.SecretAccessKey)\n-H X-Amz-Security-Token:\(.Token)"' |
  curl -sS -K - -m 20 --aws-sigv4 "aws:amz:$region:sts" --data-urlencode "Audience.member.1=$audience" \
    -d 'Action=GetWebIdentityToken&Version=2011-06-15&SigningAlgorithm=RS256&DurationSeconds=300' \
    "https://sts.$region.$(get services/domain)/")
[[ $answer =~ \<WebIdentityToken\>([^<]+) ]] || fail "STS gave no token: $answer"
echo "${BASH_REMATCH[1]}"
