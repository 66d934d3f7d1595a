// The files and variables that the examples expect of their user.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { sampleCertificate } from "../../src/mock/services/appgw/sample-certificate";
import type { Files } from "./terraform";

/** Its private half is thrown away. */
function sshPublicKey(): string {
  const key = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "der" }).subarray(-32);
  const blob = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), key]);
  return `ssh-ed25519 ${blob.toString("base64")} testacc\n`;
}

async function siteArchive(): Promise<Buffer> {
  const tar = pack();
  tar.entry({ name: "index.html" }, "<h1>Acceptance test</h1>\n");
  tar.finalize();
  return gzipSync(await buffer(tar));
}

/** A blank disk of 64 MiB, in four clusters: the header, the refcount table, its one block, and the L1 table. */
function blankQcow2(): Buffer {
  const CLUSTER_BITS = 16;
  const cluster = 2 ** CLUSTER_BITS;
  const file = Buffer.alloc(4 * cluster);
  const write64 = (value: number, offset: number) => file.writeBigUInt64BE(BigInt(value), offset);
  file.write("QFI\xfb", "latin1");
  file.writeUInt32BE(2, 4); // version
  file.writeUInt32BE(CLUSTER_BITS, 20);
  write64(64 * 2 ** 20, 24); // size
  file.writeUInt32BE(1, 36); // l1_size
  write64(3 * cluster, 40); // l1_table_offset
  write64(cluster, 48); // refcount_table_offset
  file.writeUInt32BE(1, 56); // refcount_table_clusters
  write64(2 * cluster, cluster);
  for (let used = 0; used < 4; used++) file.writeUInt16BE(1, 2 * cluster + 2 * used);
  return file;
}

export async function generateInputs(): Promise<Files> {
  const { chainPem, privateKeyPem } = sampleCertificate("shop.example.com");
  const variables = { shop_chain: chainPem, shop_key: privateKeyPem, payment_token: randomUUID(), router: null };
  return {
    "deploy.pub": sshPublicKey(),
    "site.tar.gz": await siteArchive(),
    "appliance.qcow2": blankQcow2(),
    "terraform.tfvars.json": JSON.stringify(variables),
  };
}
