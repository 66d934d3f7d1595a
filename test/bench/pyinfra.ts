import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { TOOLS } from "../../scripts/paths";
import { scratch } from "./rig";

function installed() {
  const venv = join(TOOLS, "pyinfra");
  if (!existsSync(join(venv, "bin/pyinfra"))) {
    console.error("Installing pyinfra 3.10 from PyPI into .tools/pyinfra");
    execFileSync("python3", ["-m", "venv", venv]);
    execFileSync(join(venv, "bin/pip"), ["install", "--quiet", "pyinfra==3.10.*"]);
  }
  return join(venv, "bin/pyinfra");
}

/** Puts the files, by name and text, into a directory of each host. `time` runs pyinfra with a flag. */
export function pyinfraProject(hosts, files) {
  const program = installed();
  const cwd = mkdtempSync(join(scratch, "pyinfra-"));
  mkdirSync(join(cwd, ".ssh"));
  const inventory = hosts.map(({ port, user, key, directory }, index) => {
    const data = { ssh_hostname: "127.0.0.1", ssh_port: port, ssh_user: user, ssh_key: key, directory };
    return `("host${index}", ${JSON.stringify(data)})`;
  });
  const deploy = Object.keys(files).map((name) => `files.put(src="${name}", dest=host.data.directory + "/${name}")`);
  const imports = ["from pyinfra import host", "from pyinfra.operations import files"];
  const written = {
    ...files,
    ".ssh/known_hosts": "",
    "inventory.py": `fleet = [${inventory.join(", ")}]`,
    "deploy.py": [...imports, ...deploy].join("\n"),
  };
  for (const [name, text] of Object.entries(written)) writeFileSync(join(cwd, name), text);
  return {
    async time(flag) {
      const started = performance.now();
      const env = { PATH: process.env.PATH, HOME: cwd };
      await promisify(execFile)(program, [flag, "inventory.py", "deploy.py"], { cwd, env });
      return { seconds: (performance.now() - started) / 1000 };
    },
  };
}
