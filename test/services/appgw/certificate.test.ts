import { createPrivateKey, generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { sampleCertificate } from "../../../src/mock/services/appgw/sample-certificate";
import { whyNoChain } from "../../../src/services/appgw/certificate-text";
import { checkKey, privateKeyType } from "../../../src/services/appgw/private-key-text";
import { editState } from "../../support/managed";
import { withGateway } from "./world";

const [CERTIFICATE, POOL] = ["frostmoln_appgw_certificate.it", "frostmoln_appgw_backend_pool.it"];
const root = sampleCertificate("root");
const issued = sampleCertificate("www.example.com", { issuer: sampleCertificate("middle", { issuer: root }) });
const { chainPem: chain, privateKeyPem: key } = issued;
const [leaf, middle] = chain.split(/(?=-----BEGIN)/);
const stranger = sampleCertificate("stranger");
const certificate = (values = {}) => ({
  [CERTIFICATE]: { name: "it", chain_pem: chain, private_key_pem: key, ...values },
});
const exported = (options) => createPrivateKey(key).export({ format: "pem", ...options });

const WAYS_TO_SAVE = {
  "a BOM and CRLF": (pem) => `\uFEFF${pem.replaceAll("\n", "\r\n")}`,
  "a BOM in each of the joined files": (pem) => pem.replaceAll("-----BEGIN", "\uFEFF$&"),
  "blank lines": (pem) => pem.replaceAll("\n", "\n\n"),
  "subject= lines": (pem) => pem.replaceAll("-----BEGIN", "subject=CN = x\nissuer=CN = y\n$&"),
  indentation: (pem) => pem.replace(/^/gm, "    "),
  "no line break between the blocks": (pem) => pem.replaceAll("-----\n-----", "----------").trim(),
  "spaces for line breaks": (pem) => pem.replaceAll("\n", " "),
  "a block that is commented out": (pem) => stranger.chainPem.replace(/^(?=.)/gm, "# ") + pem,
};

test.each(Object.entries(WAYS_TO_SAVE))("PEM with %s is sent clean, and is no change", async (_, save) => {
  const { tf, mock, parts } = await withGateway();
  const blocks = (spell) => ({
    ...certificate({ chain_pem: spell(chain), private_key_pem: spell(key) }),
    [POOL]: { name: "it", protocol: "https", tls_ca_certificate: spell(middle + root.chainPem) },
  });
  await parts(blocks(save)).apply();
  expect(await mock.objects("appgwCertificates")).toMatchObject([issued]);
  const pool = await mock.object("appgwBackendPools", tf.attributes(POOL).id);
  expect(pool.tlsCaCertificate).toBe(middle + root.chainPem);
  await parts(blocks((pem) => pem)).expectEmptyPlan();
});

test("the same key in another form is no change, and other certificates are", async () => {
  const { parts } = await withGateway();
  await parts(certificate()).apply();
  const parameters = "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n";
  for (const private_key_pem of [parameters + exported({ type: "sec1" }), chain + key]) {
    await parts(certificate({ private_key_pem })).expectEmptyPlan();
  }
  expect((await parts(certificate({ chain_pem: leaf + middle })).plan()).actions).toEqual({ [CERTIFICATE]: "replace" });

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const [pkcs1, pkcs8] = (["pkcs1", "pkcs8"] as const).map((type) => `${privateKey.export({ format: "pem", type })}`);
  const isSame = (a, b) => privateKeyType.kind === "string" && privateKeyType.same(a, b);
  expect([isSame(pkcs1, pkcs8), isSame(pkcs1, key), isSame(key, stranger.privateKeyPem)]).toEqual([true, false, false]);
});

const withExpiredIssuer = sampleCertificate("www", { issuer: sampleCertificate("old", { expired: true }) });
const whole = ({ chainPem, privateKeyPem }) => ({ chain_pem: chainPem, private_key_pem: privateKeyPem });

test.each([
  [{ chain_pem: leaf + middle.slice(0, 200) }, 'Certificate 2 is cut short: it has no "-----END" line'],
  [{ chain_pem: leaf + middle.replace(/\n.{64}\n/, "\n") }, "Certificate 2 is cut short or damaged"],
  [{ chain_pem: leaf + stranger.chainPem }, "not signed by the next, 2 (CN=stranger). Its issuer is CN=middle"],
  [{ chain_pem: leaf + root.chainPem + middle }, "out of order"],
  [{ chain_pem: leaf + chain }, "repeats certificate 1"],
  [whole(withExpiredIssuer), "Certificate 2 (CN=old) expired on 2011-01-01"],
  [whole(sampleCertificate("www", { expired: true })), "Certificate 1 (CN=www) expired"],
])("a bad chain fails the plan of a create and of a replacement (%#)", async (values, cause) => {
  const { parts } = await withGateway();
  expect(await parts(certificate(values)).fails("plan")).toContain(cause);
  await parts(certificate()).apply();
  expect(await parts(certificate(values)).fails("plan")).toContain(cause);
});

test("a stored chain that would now be refused still plans and is destroyed, with a warning if it has expired", async () => {
  const { tf, parts } = await withGateway();
  await parts(certificate()).apply();
  const stored = [
    [{ chain_pem: leaf + middle.slice(0, 200) }, []],
    [whole(withExpiredIssuer), [expect.stringContaining("(CN=old) expired")]],
  ];
  for (const [values, warnings] of stored) {
    editState(tf, CERTIFICATE, values);
    const plan = await parts(certificate(values)).plan();
    expect([plan.actions, plan.warnings]).toEqual([{}, warnings]);
  }
  expect(await tf.fails("plan", { replace: [CERTIFICATE] })).toContain("(CN=old) expired");
  await tf.destroy();
});

test.each([
  ["site.pem", "not its path"],
  [" \n", "It is empty"],
  [btoa(chain), "base64decode"],
  [leaf.replace(/-----.*/g, ""), "lacks its"],
  [chain.replaceAll("\n", "\\n"), "written out"],
  [JSON.stringify(leaf), "quotes"],
  [leaf.replaceAll("CERTIFICATE", "CERTIFICATE REQUEST"), '"CERTIFICATE REQUEST"'],
  [chain + key, "holds a private key"],
])("text that is no chain is given its cause (%#)", (text, cause) => expect(whyNoChain(text)).toContain(cause));

test.each([
  [exported({ type: "pkcs8", cipher: "aes-128-cbc", passphrase: "hush" }), "passphrase"],
  [exported({ type: "sec1", cipher: "aes-128-cbc", passphrase: "hush" }), "passphrase"],
  [key.replaceAll("PRIVATE", "OPENSSH PRIVATE"), "SSH key"],
  [key.slice(0, 100), "cut short"],
  [chain, '"CERTIFICATE"'],
  [stranger.privateKeyPem, "not the key of the first certificate"],
])("text that is not the leaf's key is given its cause (%#)", (text, cause) =>
  expect(checkKey(text, chain)).toContain(cause),
);

test("a pool's authorities may be in any order, must be readable when they change, and can be removed", async () => {
  const { tf, mock, parts } = await withGateway();
  const pool = (tls_ca_certificate) => parts({ [POOL]: { name: "it", protocol: "https", tls_ca_certificate } });
  expect(await pool("ca.pem").fails("plan")).toContain("not its path");
  await pool(middle + stranger.chainPem).apply();
  await pool(stranger.chainPem + middle).expectEmptyPlan();
  expect((await pool(middle).plan()).actions).toEqual({ [POOL]: "update" });
  expect(await pool(middle.slice(0, 200)).fails("apply")).toContain("cut short");
  await pool(undefined).apply();
  expect((await mock.object("appgwBackendPools", tf.attributes(POOL).id)).tlsCaCertificate).toBeUndefined();
});
