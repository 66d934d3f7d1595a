import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cloud } from "../support/cloud";
import { startSshd } from "../support/sshd";
import { codeBlock } from "./code-blocks";

test("a module with SSH resources is tested without a server, and with one", async () => {
  const [{ tf, mock }, sshd] = await Promise.all([cloud({ cli: "modern" }), startSshd()]);
  onTestFinished(sshd.stop);
  tf.copy("examples/module-test-ssh");
  const documented = codeBlock("docs/guides/testing-modules.md", "HostName");
  expect(readFileSync(join(tf.dir, "tests/ssh_config"), "utf8")).toBe(documented);
  tf.write(
    "tests/ssh_config",
    documented.replace("2222", sshd.port).replace("tester", sshd.user).replace("~/.ssh/test_key", sshd.key.path),
  );
  // One provider process serves all the runs of this file. The earlier runs' claim on the path must not stop a new file.
  const replace = 'run "replace" {\nplan_options {\nreplace = [frostmoln_file.page]\n}\n}\n';
  appendFileSync(join(tf.dir, "tests/with-ssh.tftest.hcl"), replace);

  expect((await tf.ok("test")).text).toContain("4 passed, 0 failed");
  expect(await mock.everything()).toEqual([]);
});
