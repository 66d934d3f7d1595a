/** These need an sshd, so examples.test.ts in this folder applies them. */
export const appliedElsewhere = [
  "resources/frostmoln_file",
  "resources/frostmoln_remote_exec",
  "actions/frostmoln_remote_exec",
];
