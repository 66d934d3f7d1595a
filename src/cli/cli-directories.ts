// Where Terraform and OpenTofu look for their configuration and for plugins.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const { APPDATA, TF_CLI_CONFIG_FILE, XDG_CONFIG_HOME, XDG_DATA_HOME } = process.env;
const tofuDirectory = XDG_CONFIG_HOME && join(XDG_CONFIG_HOME, "opentofu");

/** A directory that both search unasked, and the reason if it is not the usual one. */
export function pluginDirectory(): { path: string; reason?: string } {
  if (process.platform === "win32") return { path: join(APPDATA ?? homedir(), "terraform.d", "plugins") };
  const usual = join(homedir(), ".terraform.d");
  if (existsSync(usual) || !tofuDirectory || !existsSync(tofuDirectory)) return { path: join(usual, "plugins") };
  const data =
    process.platform === "darwin"
      ? join(homedir(), "Library", "Application Support", "io.terraform")
      : join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "terraform");
  return {
    path: join(data, "plugins"),
    reason: `${usual} was not created, because OpenTofu would then stop reading the credentials in ${tofuDirectory}.`,
  };
}

/** The CLI configuration files that may be in use. The first is the one to suggest. */
export function configurationFiles(): string[] {
  if (TF_CLI_CONFIG_FILE) return [TF_CLI_CONFIG_FILE];
  const usual = ["terraform", "tofu"].map((cli) =>
    APPDATA ? join(APPDATA, `${cli}.rc`) : join(homedir(), `.${cli}rc`),
  );
  // OpenTofu reads this one only while neither of the others exists.
  const xdg = tofuDirectory && join(tofuDirectory, "tofurc");
  return xdg && existsSync(xdg) && !usual.some(existsSync) ? [xdg] : usual;
}
