// The name of a new record. These rules are not part of validation, which would also block a record that exists.

import { whyNoDomainName } from "./record-values";

/** `zone` is the name of its zone, if that is known. */
export function problemWithName(name: string, zone: string | undefined): string | undefined {
  const bare = name.replace(/\.$/, "");
  const suffix = zone && `.${zone.toLowerCase().replace(/\.$/, "")}`;
  if (suffix && `.${bare}`.endsWith(suffix)) {
    const meant = bare.slice(0, -suffix.length) || "@";
    return `The name is relative to its zone, so this record would answer for ${bare}${suffix}. Write "${meant}".`;
  }
  if (bare !== name) {
    return 'The name is relative to its zone, so it has no final dot. Leave the zone out, as in "www", or write "@".';
  }
  if (name === "@" || name === "*") return undefined;
  const wildcard = name.startsWith("*.") ? "*." : "";
  // A delegated reverse zone has a slash in its name, as in 0/25.
  const labels = name.slice(wildcard.length).replace(/(?<=\d)\/(?=\d)/, "-");
  return whyNoDomainName(labels)?.replace('Write "', `Write "${wildcard}`);
}
