import { checkDuration, wholeNumber } from "../../engine";
import { block, bool, computed, nullable, number, optional, required, type State, string } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { parseHostKey } from "../../ssh/connect/public-key";
import { expandCommand } from "../../ssh/connect/tokens";

/** An empty string counts as left out, as it does in a `connection` block. */
const text = (doc: string, check: (value: string) => string | undefined) =>
  optional(string, doc, { check: (value) => (value === "" ? undefined : check(value)) });
const secret = (doc: string) => optional(string, doc, { sensitive: true });

const NO_WINRM = "WinRM and Windows hosts are not supported, only Unix hosts over SSH.";
const winrmOnly = { check: () => `This argument belongs to WinRM. ${NO_WINRM} Remove it.` };
const WINRM_DOC = "A WinRM setting. WinRM is not supported, so setting it is an error.";

export const checkPort = wholeNumber(1, 65_535);

export const checkHost = (host: string) =>
  /^([^\s/@:[\]]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*(%\S+?)?\]?)$/i.test(host)
    ? undefined
    : `${JSON.stringify(host)} is not a host name or an IP address. A user and a port have arguments of their own.`;

function problemOf(parse: () => unknown): string | undefined {
  try {
    parse();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

const checkHostKey = (pin: string) => problemOf(() => parseHostKey(pin));
const checkProxyCommand = (command: string) =>
  problemOf(() => expandCommand(command, { h: "host", k: "host", n: "host", p: "22", r: "user" }));

const shared = {
  type: text("Only `ssh` is accepted.", (type) => (type === "ssh" ? undefined : `${NO_WINRM} Use "ssh".`)),
  port: optional(number, "The SSH port, by default 22.", { check: checkPort }),
  user: optional(
    string,
    "The user to log in as. Defaults to `root`, or with `config_file` to the user that `ssh` would use.",
  ),
  password: secret("The password to log in with."),
  sudo_password: secret("The password to give when sudo asks for one. Defaults to the value of `password`."),
  private_key: secret("The text of a private key in OpenSSH, PKCS#1, SEC1 or PKCS#8 form."),
  private_key_path: optional(string, "A local file that holds the private key, which keeps the key out of state."),
  private_key_passphrase: secret("The passphrase of an encrypted private key."),
  certificate: optional(string, "The text of an OpenSSH user certificate for the private key or a key in the agent."),
  agent: optional(bool, "Whether to offer the keys of the SSH agent, by default whenever there is one."),
  agent_identity: optional(string, "The agent's key to offer first: its comment, path, public key or fingerprint."),
  host_key: text(
    "The public key that the host must show, or its SHA256 fingerprint. Without it, the first key seen is trusted.",
    checkHostKey,
  ),
  known_hosts_file: optional(
    string,
    "A local file in OpenSSH's `known_hosts` format. The host and each bastion must show a key that it lists for them, unless their key is pinned.",
  ),
  config_file: optional(
    string,
    "A local OpenSSH client config, such as `~/.ssh/config`, in which the `ssh` program looks up `host` and `bastion_host`. Arguments in the `ssh` block take precedence over the file.",
  ),
  wait_for_cloud_init: optional(
    bool,
    "Whether to wait, for up to `timeout`, until cloud-init has finished on the host, and to fail if cloud-init failed.",
  ),
  timeout: text("How long to keep trying to connect, by default `5m`.", checkDuration),
  on_unreachable: optional(
    string,
    "What a refresh does if it cannot check the host: `warn`, the default, keeps the state, and `error` fails.",
    { check: (value) => (/^(warn|error|)$/.test(value) ? undefined : 'Use "warn" or "error".'), local: true },
  ),
  script_path: optional(
    string,
    "Scripts are kept in the directory of this path while they run. The default is `$TMPDIR` or `/tmp`.",
  ),
  target_platform: text("Only `unix` is accepted.", (name) =>
    name === "unix" ? undefined : `${NO_WINRM} Use "unix".`,
  ),
  bastion_host: text("A host to connect through.", checkHost),
  bastion_host_key: text("The bastion's public key or its SHA256 fingerprint.", checkHostKey),
  bastion_port: optional(number, "The bastion's SSH port. Defaults to the value of `port`.", { check: checkPort }),
  bastion_user: optional(string, "The user to log in as on the bastion. Defaults to the value of `user`."),
  bastion_password: secret("The password on the bastion. Defaults to the value of `password`."),
  bastion_private_key: secret("The private key for the bastion, by default the host's."),
  bastion_certificate: optional(string, "The user certificate for the bastion, by default that of the host's key."),
  proxy_scheme: text("The kind of proxy: `http` (the default), `https` or `socks5`.", (scheme) =>
    /^(https?|socks5)$/.test(scheme) ? undefined : 'Use "http", "https" or "socks5".',
  ),
  proxy_host: text("A proxy that carries the connection to the bastion, or else to the host.", checkHost),
  proxy_port: optional(number, "The proxy's port, by default 80, 443 or 1080.", { check: checkPort }),
  proxy_user_name: optional(string, "The user name on the proxy."),
  proxy_user_password: secret("The password on the proxy."),
  proxy_command: text(
    "A local shell command whose input and output carry the connection, like OpenSSH's `ProxyCommand`, with `%h`, `%n`, `%p` and `%r`. `none` connects directly.",
    checkProxyCommand,
  ),
  https: optional(bool, WINRM_DOC, winrmOnly),
  insecure: optional(bool, WINRM_DOC, winrmOnly),
  use_ntlm: optional(bool, WINRM_DOC, winrmOnly),
  cacert: optional(string, WINRM_DOC, winrmOnly),
};

const HOST_DOC = "The host's name or IP address, or its alias in `config_file`.";
const BLOCK_DOC =
  "Where and how to log in. This block is required, and takes the arguments of a provisioner's `connection` block.";
const replace = "a different address means a different machine";

export const sshDefaults = block(shared, "Defaults for every `ssh` block. They appear in neither plans nor state.");

const statelessId = (machine: string) =>
  optional(string, `The ID of the ${machine}'s instance. Terraform then waits for that instance.`);

/** For the types that have no state in which to remember a key. */
export const actionSsh = block(
  {
    host: required(string, HOST_DOC, { check: checkHost }),
    host_id: statelessId("host"),
    bastion_id: statelessId("bastion"),
    ...shared,
  },
  BLOCK_DOC,
);

const resourceSsh = block(
  {
    host: required(string, HOST_DOC, { check: checkHost, replace }),
    host_id: optional(
      string,
      "The ID of the host's instance. A change from one ID to another replaces the resource and forgets the host's key. Adding or removing it changes only state.",
      { local: true, replace: "a different ID means a different machine" },
    ),
    bastion_id: optional(
      string,
      "The ID of the bastion's instance. When it changes from one ID to another, the provider forgets the bastion's key, but writes and runs nothing.",
      { local: true },
    ),
    ...shared,
    port: { ...shared.port, replace },
  },
  BLOCK_DOC,
);

/** The attributes of every resource that works on a machine. */
export const machineAttributes = {
  ssh: resourceSsh,
  host_key_fingerprint: computed(
    nullable(string),
    "The fingerprint of the host's key. Later connections must find the same key.",
    {
      changesWith: ["ssh"],
    },
  ),
  bastion_fingerprint: computed(nullable(string), "The fingerprint of each bastion's key, followed by its address.", {
    local: true,
  }),
};

export type SshOptions = State<typeof shared>;
export type SshBlock = SshOptions & {
  readonly host: string;
  readonly host_id: string | null;
  readonly bastion_id: string | null;
};
