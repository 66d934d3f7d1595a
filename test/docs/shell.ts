import { execFileSync } from "node:child_process";
import { onPath } from "../../scripts/tools/conda";
import { scratchDirectory } from "../support/terraform";

// With an empty PATH, bash hands every command to this function, which prints it and runs nothing.
const RECORDER = `
command_not_found_handle() { printf '%s\\0' "$@" $'\\1' >&3; }
dist/terraform-provider-frostmoln() { terraform-provider-frostmoln "$@"; }
exec 3>&1 >/dev/null
`;

/** The commands of a shell block, each as its words after expansion. Throws if bash cannot parse the block. */
export function commandsOf({ language, code }, variables = {}) {
  const script = language === "console" ? code.match(/(?<=^\$ ).*/gm).join("\n") : code;
  const cwd = scratchDirectory();
  // Two commands that print at once would mix their words, so those in the background wait for their turn.
  const inOrder = script.replace(/ &$/gm, "").replace(/ \| /g, " ; ");
  const options = { cwd, env: { ...variables, PATH: cwd, HOME: cwd }, encoding: "utf8", timeout: 60_000 };
  execFileSync(onPath("bash"), ["-n", "-c", script], options);
  const printed = execFileSync(onPath("bash"), ["-c", `${RECORDER}${inOrder}\nexit 0`], options);
  return printed
    .split("\0\x01\0")
    .slice(0, -1)
    .map((command) => command.split("\0"));
}
