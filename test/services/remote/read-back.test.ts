import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { freePort } from "../../support/sshd";
import { beside, server } from "../../support/sshd-session";
import { login, scene, sshBlock } from "../../support/sshd-terraform";

test("the examples read files back and tunnel to a service, and only an unverified host draws a warning", async () => {
  const { sshd, tf, exec } = await scene();
  const { host, ...defaults } = login(sshd);
  const [{ publicKey, fingerprint }] = sshd.hostKeys;
  const service = createServer((socket) => socket.on("error", () => {}).end("from the service"));
  await once(service.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void service.close());
  const binary = Buffer.of(0xff, 0, 1);
  for (const folder of ["cluster", ".kube"]) mkdirSync(join(sshd.home, folder));
  writeFileSync(join(sshd.home, "cluster/join-token"), "K10::töken\n", { mode: 0o600 });
  writeFileSync(join(sshd.home, ".kube/config"), "client-key-data: SECRET");
  writeFileSync(join(sshd.home, "binary"), binary);

  const example = (path) => readFileSync(join(ROOT, "examples", path));
  tf.copy("examples/ephemeral-resources/frostmoln_tunnel");
  tf.write("data-source.tf", example("data-sources/frostmoln_file/data-source.tf"));
  tf.write("file.tf", example("ephemeral-resources/frostmoln_file/ephemeral-resource.tf"));
  const database = { host: "localhost", port: service.address().port };
  tf.write("terraform.tfvars.json", JSON.stringify({ host, host_key: publicKey, database }));
  const known_hosts_file = beside(sshd, "known", `* ${publicKey}`);
  const fetch = `require("net").connect(process.env.PORT, process.env.HOST).pipe(require("fs").createWriteStream("got"))`;
  tf.write("fetch.js", `require("fs").writeFileSync("port", process.env.PORT); ${fetch}`);
  tf.configure(`provider "frostmoln" {\n${sshBlock(defaults)}}
    ${exec("writer", { inline: ["(sleep 1; echo late > staged; mv staged late) >/dev/null 2>&1 &"] })}
    data "frostmoln_file" "late" {
      path = "late"
      wait = "2m"
      depends_on = [frostmoln_remote_exec.writer]
      ${sshBlock({ host })}
    }
    data "frostmoln_file" "binary" {
      path = "binary"
      ${sshBlock({ host, known_hosts_file })}
    }
    resource "terraform_data" "client" {
      provisioner "local-exec" {
        command = "'${process.execPath}' fetch.js"
        environment = { HOST = local.database_host, PORT = local.database_port }
      }
    }`);
  const { text } = await tf.apply();

  expect(tf.output("join_token")).toBe("K10::töken");
  expect(tf.attributes("data.frostmoln_file.join_token")).toMatchObject({ mode: "0600", owner: sshd.user });
  expect(tf.attributes("data.frostmoln_file.late").content).toBe("late\n");
  const sha256 = createHash("sha256").update(binary).digest("hex");
  expect(tf.attributes("data.frostmoln_file.binary")).toMatchObject({ content: null, content_base64: "/wAB", sha256 });
  expect(readFileSync(join(sshd.home, "backup/kubeconfig"), "utf8")).toBe("client-key-data: SECRET");
  expect(tf.stateText()).not.toContain("SECRET");
  expect(text).not.toMatch(/SECRET|K10|similar warning/);
  expect(text.match(/is unverified with \S+ .*? Its key, \S+/g)).toEqual([
    expect.stringMatching(`data.frostmoln_file.late, .* ${fingerprint.replaceAll("+", "\\+")}`),
  ]);

  const inWorkspace = (name) => readFileSync(join(tf.dir, name), "utf8");
  expect(inWorkspace("got")).toBe("from the service");
  await expect(once(connect(Number(inWorkspace("port")), "127.0.0.1"), "connect")).rejects.toThrow("ECONNREFUSED");
});

test("what cannot be read or reached is explained, and the content is sensitive", async () => {
  const { sshd, tf } = await scene();
  const closed = await server({ config: ["AllowTcpForwarding no"] });
  const [port, local] = [await freePort(), await freePort()];
  writeFileSync(join(sshd.home, "token"), "SECRET");
  const declare = (head, body, on = sshd) => `${head} {\n${body}\n${sshBlock(login(on))}}\n`;
  const remote = `remote_host = "127.0.0.1"\nremote_port = ${port}`;
  const pinned = `lifecycle {\npostcondition {\ncondition = self.local_port == ${local}\nerror_message = "Another port."\n}\n}`;
  tf.configure(
    declare('ephemeral "frostmoln_file" "missing"', 'path = "missing"') +
      declare('data "frostmoln_file" "token"', 'path = "token"') +
      declare('ephemeral "frostmoln_tunnel" "down"', `${remote}\nlocal_port = ${local}\n${pinned}`) +
      declare('ephemeral "frostmoln_tunnel" "forbidden"', remote, closed) +
      'output "text" { value = data.frostmoln_file.token.content }\n' +
      'output "bytes" { value = data.frostmoln_file.token.content_base64 }\n',
  );
  const text = await tf.fails("plan");
  expect(text).toMatch(/Error: Cannot read missing on 127.0.0.1 .* It does not exist/);
  expect(text).toMatch(/Error: Cannot open a tunnel to .* Check AllowTcpForwarding/);
  expect(text).toMatch(/Warning: Cannot reach \S+ through 127.0.0.1 yet .* Connection refused/);
  expect(text).toContain(`The host 127.0.0.1:${closed.port} is unverified`);
  expect(text.match(/Output refers to sensitive values/g)).toHaveLength(2);
  expect(text).not.toMatch(/SECRET|Another port/);
});
