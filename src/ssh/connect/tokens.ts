// The tokens, such as %h, that OpenSSH replaces in paths and in a proxy command.
import { createHash } from "node:crypto";
import { homedir, hostname, userInfo } from "node:os";

type Tokens = Readonly<Record<string, () => string>>;

/** Empty for a user ID without an account, as in some containers. */
export function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    return "";
  }
}

/** `setting` names the text in an error. */
function expandTokens(text: string, tokens: Tokens, setting: string): string {
  return text.replace(/%(.?)/gs, (token, letter: string) => {
    if (letter === "%") return "%";
    const value = tokens[letter];
    if (value) return value();
    const known = Object.keys(tokens).map((name) => `%${name}`);
    throw new Error(
      `${setting} holds ${token}, but only ${known.join(", ")} are replaced. Write %% for a percent sign.`,
    );
  });
}

interface Login {
  /** The host's name before the config resolved it. */
  name: string;
  host: string;
  port: number;
  user: string;
  hostKeyAlias?: string;
  proxyJump?: string;
}

/** Replaces the tokens and each `${VARIABLE}` in a path from an ssh config. */
export function expandPath(path: string, { name, host, port, user, hostKeyAlias, proxyJump = "" }: Login): string {
  const tokens = {
    C: () => createHash("sha1").update(`${hostname()}${host}${port}${user}${proxyJump}`).digest("hex"),
    d: homedir,
    h: () => host,
    i: () => String(process.getuid?.() ?? ""),
    j: () => proxyJump,
    k: () => hostKeyAlias ?? name,
    L: () => hostname().replace(/\..*/, ""),
    l: hostname,
    n: () => name,
    p: () => String(port),
    r: () => user,
    u: localUser,
  };
  const expanded = expandTokens(path, tokens, `The path ${path} in the ssh config`);
  return expanded.replace(/\$\{(\w+)\}/g, (text, variable) => process.env[variable] ?? text);
}

/** A token may stand inside quotes of either kind, so no quoting is safe, and a value that needs some is refused. */
export function expandCommand(command: string, values: Record<"h" | "k" | "n" | "p" | "r", string>): string {
  const plain = (value: string) => () => {
    // One percent sign marks the zone of an IPv6 address. Two would name a variable in cmd.exe.
    if (/^(?!-|.*%.*%)[\p{L}\p{N}_.:@%+=,-]+$/u.test(value)) return value;
    throw new Error(
      `${JSON.stringify(value)} cannot go into a proxy command, since a shell would not take it as one plain word.`,
    );
  };
  const tokens = Object.fromEntries(Object.entries(values).map(([letter, value]) => [letter, plain(value)]));
  return expandTokens(command, tokens, "The proxy command");
}
