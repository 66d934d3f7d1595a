import { createHash } from "node:crypto";
import { buildCloudInit } from "../../src/userdata/build-cloud-init";
import { checkUserData } from "../../src/userdata/check-user-data";
import { limits, MIB } from "../../src/userdata/limits";
import { UserDataError } from "../../src/userdata/problem";
import { renderIgnition } from "../../src/userdata/render-ignition";
import { median, seconds } from "./rig";

const BUTANE = "variant: flatcar\nversion: 1.1.0\n";
const FILES = "storage:\n  files:\n";

function fill(start: string, item: (index: number) => string, bytes = MIB): string {
  let text = start;
  for (let index = 0; text.length < bytes; index++) text += item(index);
  return text;
}

const noise = (index: number) => createHash("sha256").update(String(index)).digest("hex");
const file = (index: number, text: string) =>
  `    - path: /etc/app/${index}\n      mode: 0644\n      contents:\n        inline: ${text}\n`;
const smallFile = (index: number) => file(index, `value-${index}`);
const command = (index: number) => `echo "step ${index}" >> /var/log/${noise(index).slice(0, 12)}.log\n`;
const oneFile = (line: (index: number) => string) =>
  fill(BUTANE + FILES + file(0, "|"), (index) => `          ${line(index)}`);
const twoLetters = (index: number) => `${BigInt(`0x${noise(index)}`).toString(2)}\n`;
const cloudConfig = () =>
  fill("#cloud-config\nwrite_files:\n", (index) => `  - path: /etc/app/${index}\n    content: value-${index}\n`);
const aliasBomb = () =>
  `${BUTANE}a0: &a0 [x]\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}`;

const render = (content: string, snippets?: string[]) => () => renderIgnition(content, { snippets });
const build = (content: string) => () => buildCloudInit([{ content }]);
const check = (text: string) => () => checkUserData(text, { platformMerges: true });

const refuse = (work: () => unknown) => () => {
  try {
    work();
  } catch (error) {
    if (error instanceof UserDataError && error.pastLimit) return;
    throw error;
  }
  throw new Error("Input past a limit was accepted.");
};

/** Each entry makes its input, and returns the work to time. */
const WORK: Record<string, () => () => unknown> = {
  "Butane, 1 MiB of one-line files": () => render(fill(BUTANE + FILES, smallFile)),
  "Butane, 1 MiB of small files that gzip is tried on": () =>
    render(fill(BUTANE + FILES, (index) => file(index, noise(index)))),
  "Butane, one script of 1 MiB": () => render(oneFile(command)),
  "Butane, one file of 1 MiB that is slow to compress": () => render(oneFile(twoLetters)),
  "Butane, 1 MiB in 1000 snippets": () =>
    render(
      BUTANE,
      Array.from({ length: 1000 }, (_, snippet) =>
        fill(BUTANE + FILES, (index) => smallFile(snippet * 100 + index), MIB / 1000),
      ),
    ),
  "Container Linux Config, 1 MiB of one-line files": () => render(fill(FILES, smallFile)),
  "Build a cloud-config of 1 MiB": () => build(cloudConfig()),
  "Check a cloud-config of 1 MiB": () => check(cloudConfig()),
  "Refuse text past the size limit": () => refuse(render(fill(BUTANE + FILES, smallFile, limits.textBytes + 1))),
  "Refuse too many snippets": () => refuse(render(BUTANE, Array(limits.documents + 1).fill(BUTANE))),
  "Refuse deep nesting": () => refuse(render(`${BUTANE}a: ${"[".repeat(MIB)}`)),
  "Refuse deep nesting at the end of 4 MiB": () =>
    refuse(render(`${fill(BUTANE + FILES, smallFile, limits.textBytes - 1000)}a: ${"[".repeat(200)}`)),
  "Refuse an alias bomb": () => refuse(render(aliasBomb())),
};

function timeEach(): { work: string; taken: number }[] {
  return Object.entries(WORK).map(([work, prepare]) => {
    const run = prepare();
    const timed = () => {
      const start = performance.now();
      run();
      return (performance.now() - start) / 1000;
    };
    return { work, taken: median([timed(), timed(), timed()]) };
  });
}

export function userData() {
  const all = timeEach();
  const isRefusal = ({ work }: { work: string }) => work.startsWith("Refuse");
  return Object.entries({
    "Rendering or checking 1 MiB of user data": all.filter((each) => !isRefusal(each)),
    "Refusing user data past a limit": all.filter(isRefusal),
  }).map(([title, some]) => {
    const [{ work, taken }] = some.sort((a, b) => b.taken - a.taken);
    return [`${title}, slowest of ${some.length} shapes`, seconds(taken), "", work, "1 s", taken < 1];
  });
}
