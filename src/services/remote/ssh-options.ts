import { Failure, isKnown, UNKNOWN } from "../../framework";
import type { RemoteProvider } from "./settings";
import type { SshOptions } from "./ssh-block";

export type Option = <K extends keyof SshOptions>(name: K) => NonNullable<SshOptions[K]> | undefined;

/** Two ways to say one thing, of which a block may use one. */
export const ALTERNATIVES = [
  { summary: "Two private keys", names: ["private_key", "private_key_path"], goingWith: ["certificate"] },
  { summary: "Two proxies", names: ["proxy_host", "proxy_command"], goingWith: [] },
] as const;

export const bothSet = (names: readonly string[]) => `The ssh block sets both ${names.join(" and ")}. Keep one.`;

/** The arguments of an `ssh` block, laid over the provider's defaults. An empty string counts as left out. */
export function optionsOf(block: SshOptions, { settings: { ssh: defaults } }: RemoteProvider): Option {
  // A block that names a key or a proxy takes no part of the provider's.
  const ownOnly = ALTERNATIVES.flatMap(({ names, goingWith }): (keyof SshOptions)[] =>
    names.some((name) => block[name]) ? [...names, ...goingWith] : [],
  );
  const option: Option = (name) => {
    const own = block[name];
    if (own !== null && own !== "") return own;
    if (ownOnly.includes(name)) return undefined;
    // An unknown setting must not fall back to a default, which could log in as someone else.
    if (defaults === UNKNOWN || !isKnown(defaults)) {
      throw new Error("The provider's ssh block depends on values that are not known until apply.");
    }
    const known: SshOptions | null = defaults;
    const fallback = known?.[name];
    return fallback === null || fallback === "" ? undefined : fallback;
  };
  for (const { summary, names } of ALTERNATIVES) {
    if (names.every((name) => option(name))) throw new Failure(summary, bothSet(names));
  }
  return option;
}
