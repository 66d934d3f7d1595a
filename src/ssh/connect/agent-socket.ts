/** Where the agent of OpenSSH for Windows listens. */
const WINDOWS_PIPE = String.raw`\\.\pipe\openssh-ssh-agent`;

/** Where to find the SSH agent, given the ssh config's IdentityAgent. `expand` replaces the tokens in a path. */
export function agentSocket(
  identityAgent: string | undefined,
  expand: (path: string) => string,
  { platform, env }: Pick<NodeJS.Process, "platform" | "env"> = process,
): string | undefined {
  if (identityAgent === "none") return undefined;
  if (identityAgent && identityAgent !== "SSH_AUTH_SOCK") {
    const [, variable] = /^\$(\w+)$/.exec(identityAgent) ?? [];
    return variable ? env[variable] : expand(identityAgent);
  }
  // Git Bash sets the variable to a path of its own, which only its own programs can open.
  if (platform === "win32") return /^[\\/]{2}/.test(env.SSH_AUTH_SOCK ?? "") ? env.SSH_AUTH_SOCK : WINDOWS_PIPE;
  return env.SSH_AUTH_SOCK;
}
