import { expect, onTestFinished, test } from "vitest";
import { output, reach, targetOf } from "../support/sshd-host";
import { throwawayLogin } from "../support/sshd-others";
import { server } from "../support/sshd-session";

const password = "open sesame";

// Keyboard-interactive needs PAM, which conda-forge's sshd lacks.
test.each(["password,publickey", "publickey,password"])("AuthenticationMethods %s", async (order) => {
  const { user, remove } = throwawayLogin("/", password);
  onTestFinished(() => void remove());
  const sshd = await server({ user, config: [`AuthenticationMethods ${order}`, "PasswordAuthentication yes"] });
  const { credentials } = targetOf(sshd);
  const host = await reach(targetOf(sshd, { credentials: { ...credentials, password } }));
  expect(await output(host, ["id -un"])).toBe(`${user}\n`);
  await expect(reach(targetOf(sshd))).rejects.toThrow("wants a login by password");
});
