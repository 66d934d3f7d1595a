/** These need an sshd, so the tests in this folder apply them. */
export const appliedElsewhere = [
  "resources/frostmoln_file",
  "resources/frostmoln_file_block",
  "resources/frostmoln_directory",
  "resources/frostmoln_symlink",
  "resources/frostmoln_remote_exec",
  "actions/frostmoln_remote_exec",
  "data-sources/frostmoln_file",
  "ephemeral-resources/frostmoln_file",
  "ephemeral-resources/frostmoln_tunnel",
];
