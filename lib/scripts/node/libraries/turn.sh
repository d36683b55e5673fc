#!/usr/bin/env bash
# Workers that take a bundle go down only so many at a time. Each enters its name in a ConfigMap, with the time after
# which it no longer counts, since its machine may die meanwhile.
# shellcheck disable=SC2016

TURNS=/api/v1/namespaces/kube-system/configmaps/squall-turn
TURN=turn.$(jq -r .name "$HERE/machine.json")
TURN_SECONDS=$(config '.timeouts | .drainSeconds + 2 * .healthSeconds')

# try_turn LIMIT: prints the others that are down, if they are that many. It fails if one has just changed the list.
try_turn() {
  local answer
  answer=$(api GET "$TURNS" | jq -r --arg own "$TURN" --argjson limit "$1" --argjson seconds "$TURN_SECONDS" '
    [.data // {} | to_entries[] | select((.key | startswith("turn.")) and .key != $own and (.value | tonumber) > now).key[5:]] as $down
    | if $down | length >= $limit then $down | join(", ")
      else {metadata: {resourceVersion: .metadata.resourceVersion}, data: {($own): (now + $seconds | tostring)}} | tojson end') || return
  if [[ $answer == '{'* ]]; then api PATCH "$TURNS" "$answer" >/dev/null; else echo "$answer"; fi
}

# take_turn LIMIT: any number may be ahead, so the clock starts again whenever the queue has moved.
take_turn() {
  local down before='' deadline=$((SECONDS + TURN_SECONDS))
  while true; do
    if down=$(try_turn "$1" 2>&1); then
      [[ $down ]] || return 0
      if [[ $down != "$before" ]]; then
        say "waiting for its turn, after $down (workerConcurrency is $1)"
        before=$down deadline=$((SECONDS + TURN_SECONDS + 10))
      fi
    fi
    ((SECONDS < deadline)) || fail "gave up after $TURN_SECONDS s waiting for its turn to restart. $down"
    sleep 0.5
  done
}

# A worker that a failure has left without a kubelet is still down.
end_turn() { ! kubelet_is_healthy || (await 10 "its turn to end" api PATCH "$TURNS" "{\"data\":{\"$TURN\":null}}") || true; }
