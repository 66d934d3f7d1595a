import { isTrue } from "../cloud-init/read-cloud-config";
import { type Problem, problemAt } from "../problem";
import { childOf, entriesOf, itemsOf, textOf, type YamlMap, type YamlNode } from "../yaml/node";

/** The names in `users` or `groups`, which may each be a list, a mapping or a string with commas. */
export function namesIn(node: YamlNode | undefined): string[] {
  if (node?.kind === "list") return node.items.flatMap((item) => namesIn(childOf(item, "name") ?? item));
  if (node?.kind === "map") return [...entriesOf(node).keys()];
  return textOf(node)
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
}

/**
 * A `users` without `default` leaves out the image's own user, which is often meant. It is a mistake where the
 * machine's SSH keys were for that user, or where no other can log in. `roots` are all the cloud-configs of a document.
 */
export function* checkLogins(roots: readonly YamlMap[], hasSshKeys = false): Generator<Problem> {
  const all = (name: string) => roots.flatMap((root) => entriesOf(root).get(name) ?? []);
  const [first] = all("users");
  if (!first || all("user").length > 0 || all("users").some(({ value }) => namesIn(value).includes("default"))) return;

  const rootTakesKeys = all("disable_root").some(({ value }) => !isTrue(value));
  const cure = "Add `- default` as the first item of `users`";
  if (hasSshKeys) {
    const detail = `They are for the image's default user, which is not created. ${cure}, or give the keys to a user in \`ssh_authorized_keys\` and not to the machine.`;
    if (!rootTakesKeys) yield problemAt(first.key, "The machine's SSH keys reach no user", detail);
  } else if (!roots.some(givesLogin) && !(rootTakesKeys && all("ssh_authorized_keys").length > 0)) {
    const detail = `The image's default user is not created, and no other has a key or a password. ${cure}, or give a user \`ssh_authorized_keys\`.`;
    yield problemAt(first.key, "Nobody can log in", detail);
  }
}

const CREDENTIAL = /^(?:ssh.authorized.keys|ssh.import.id|snapuser|(?:hashed.|plain.text.)?passwd)$/;
const SETS_UP_LOGIN = /authorized_?keys|TrustedUserCAKeys|passwd|ssh-import-id/i;

function givesLogin(root: YamlMap): boolean {
  const users = childOf(root, "users");
  const accounts = [...itemsOf(users), ...[...entriesOf(users).values()].map(({ value }) => value)];
  const hasCredential = (user: YamlNode) =>
    [...entriesOf(user)].some(([name, { value }]) => CREDENTIAL.test(name) && mentions(value, /\S/));
  return (
    accounts.some(hasCredential) ||
    ["users", "list"].some((name) => childOf(childOf(root, "chpasswd"), name)) ||
    ["write_files", "runcmd", "bootcmd"].some((name) => mentions(childOf(root, name), SETS_UP_LOGIN))
  );
}

function mentions(node: YamlNode | undefined, pattern: RegExp): boolean {
  if (node?.kind === "list") return node.items.some((item) => mentions(item, pattern));
  return node?.kind === "map" ? node.entries.some(({ value }) => mentions(value, pattern)) : pattern.test(textOf(node));
}
