import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codeBlock } from "../../docs/code-blocks";
import { startSshd } from "../../support/sshd";
import { listing } from "../../support/sshd-host";
import { scene } from "../../support/sshd-terraform";

process.umask(0o022);

test("the guide's example deploys to two hosts, and a saved plan shows and repairs what was done to one by hand", async () => {
  const { sshd: one, tf } = await scene();
  const two = await startSshd({ key: one.key });
  onTestFinished(two.stop);
  const put = (sshd, name: string, text: string, mode = 0o644) => writeFileSync(join(sshd.home, name), text, { mode });
  for (const sshd of [one, two]) {
    put(sshd, ".profile", "umask 022\n");
    put(sshd, ".rc", 'PATH="$HOME:$PATH"');
    put(sshd, "systemctl", '#!/bin/sh\necho "$2" >> restarts', 0o755);
  }
  tf.copy("examples/from-ansible");
  expect(readFileSync(join(tf.dir, "main.tf"), "utf8")).toBe(codeBlock("docs/guides/from-ansible.md", "blockinfile"));
  const servers = { one: { host: one.host, port: one.port }, two: { host: two.host, port: two.port } };
  tf.write("terraform.tfvars.json", JSON.stringify({ servers, user: one.user, private_key_path: one.key.path }));
  await tf.apply();
  const deployed = listing(two.home);
  expect(deployed).toMatchObject({
    ".profile": expect.stringMatching(/^644 umask 022\n# BEGIN.*\nexport APP_CONF=\$HOME/),
    "app/app.conf": "644 name = two\nroot = current\n",
    "app/current": `-> ${two.home}/app/releases/v1`,
    "app/data/": "750",
    restarts: "644 restart\n",
  });
  expect(Object.keys(listing(join(two.home, "app/releases/v1")))).toEqual(["index.html"]);

  put(two, "app/app.conf", "name = two\nroot = hotfix\n");
  put(two, "app/releases/v1/stray.html", "stray");
  rmSync(join(two.home, "app/data/key"));
  const { text } = await tf.ok("plan", "-out=saved");
  expect(text).toMatch(/\+ diff += <<-EOT .* -root = hotfix \+root = current EOT/);
  expect(text).toMatch(/\+ purged += \[ \+ "\S+\/v1\/stray.html", \]/);
  put(two, "app/releases/v1/late.html", "late");
  put(two, "app/app.conf", "edited again");
  await tf.ok("apply", "saved");
  expect(listing(two.home)).toEqual({
    ...deployed,
    "app/data/key": expect.stringMatching(/^600 /),
    "app/releases/v1/late.html": "644 late",
    restarts: "644 restart\nrestart\n",
  });
  expect(listing(one.home).restarts).toBe("644 restart\n");
});
