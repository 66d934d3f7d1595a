import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./paths";

/** The bundle carries no comments, so the notices of the packages in it travel beside it. */
export function notices(inputs: string[]): string {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  return [...packages]
    .sort()
    .map((path) => {
      const directory = join(ROOT, path);
      const { name, version, license } = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
      const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      const texts = files.map((file) => readFileSync(join(directory, file), "utf8").trim());
      return [`== ${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
    })
    .join("\n\n");
}
