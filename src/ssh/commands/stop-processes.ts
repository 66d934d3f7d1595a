/**
 * Shell lines for a background subshell. They end the session's process group: politely, and after two seconds by force.
 * `beforeForce` runs between the two. Dropbear makes no group, so there the processes are looked up.
 */
export const stopProcesses = (beforeForce = ":"): string => `
trap '' TERM
family() {
  echo "$1"
  echo "$table" | while read -r pid parent; do [ "$parent" != "$1" ] || family "$pid"; done
}
targets=-$session
kill -s 0 -- "$targets" || { table=$(ps -A -o pid -o ppid); targets=$(family $$); }
stop() { for target in $targets; do kill -s "$1" -- "$target"; done; }
stop TERM; sleep 2; ${beforeForce}; stop KILL &
`;
