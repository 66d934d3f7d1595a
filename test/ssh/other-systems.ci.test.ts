import { describe, expect, onTestFinished, test } from "vitest";
import { fleetCases } from "../services/remote/fleet-cases";
import { startSshd } from "../support/sshd";
import { output, reach, targetOf } from "../support/sshd-host";
import { startBsdLike, startBusyBox, startDropbear, throwawayLogin } from "../support/sshd-others";
import { commandCases } from "./command-cases";
import { fileCases } from "./file-cases";
import { shellCases } from "./shell-cases";
import { takeoverCases } from "./takeover-cases";

describe.each([
  ["BusyBox", startBusyBox],
  ["BSD tar", startBsdLike],
  ["Dropbear", startDropbear],
])("%s", (_, start) => {
  describe("files", () => fileCases(start));
  describe("old files", () => takeoverCases(start));
  describe("commands", () => commandCases(start));
  describe("open shells", () => shellCases(start));
});

describe("a fleet on BusyBox", () => fleetCases(startBusyBox));

test("a password logs in, also after a key that does not", async () => {
  const password = `pä$$ '${Math.random()}`;
  const { user, remove } = throwawayLogin("/", password);
  onTestFinished(remove);
  const sshd = await startSshd({ user, config: ["PasswordAuthentication yes"] });
  onTestFinished(sshd.stop);
  const privateKey = sshd.hostKeys[0].privateKey;
  const host = await reach(targetOf(sshd, { credentials: { user, privateKey, password } }));
  expect(await output(host, ["id -un"])).toBe(`${user}\n`);
  const wrong = reach(targetOf(sshd, { credentials: { user, password: "wrong" } }));
  await expect(wrong).rejects.toThrow(/refused the login of "frostmoln-\w+": it did not accept the password/);
});
