import { expect, test } from "vitest";
import { cloud, instance } from "../support/cloud";
import { mainLifecycle } from "./main-lifecycle";

test.each(["1.11", "tofu"])("the main lifecycle on %s", (cli) => mainLifecycle(cli));

test("rule 12: Terraform 1.10 works, and is told that write-only arguments need 1.11", async () => {
  const { tf, deploy } = await cloud({ cli: "1.10" });
  await deploy(instance());
  tf.configure(instance({ user_data_wo: "#!/bin/sh\n", user_data_wo_version: "1" }));
  expect(await tf.fails("plan")).toContain("Write-only arguments need Terraform 1.11 or later");
});
