// What a release comes from and goes to, on loopback: Node's download site, a static web server and a registry.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { pack } from "tar-stream";
import { platformName } from "../../src/runtime/platform-name";
import { version } from "../../src/version";
import { scratchDirectory } from "./terraform";

export const checksumLine = (name, data) => `${createHash("sha256").update(data).digest("hex")}  ${name}\n`;

async function serve(server, find) {
  server.on("request", ({ url }, response) => {
    const found = find(url);
    response.writeHead(found ? 200 : 404, { "content-type": "application/json" }).end(found);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return server.address().port;
}

/** `nodes` maps Node's names of platforms to executables. Changes to `files` are served. */
export async function nodeSite(nodes) {
  const files = {};
  for (const [platform, node] of Object.entries(nodes)) {
    const stem = `node-${process.version}-${platform}`;
    const licence = Buffer.from(`The licence of ${stem}`);
    if (platform.startsWith("win")) {
      files[`${stem}.zip`] = zipSync({ [stem]: { "node.exe": node, LICENSE: licence } });
      continue;
    }
    const tar = pack();
    tar.entry({ name: `${stem}/README.md` }, "Not wanted");
    tar.entry({ name: `${stem}/bin/node` }, node);
    tar.entry({ name: `${stem}/LICENSE` }, licence);
    tar.finalize();
    files[`${stem}.tar.gz`] = gzipSync(await buffer(tar), { level: 0 });
  }
  files["SHASUMS256.txt"] = Object.entries(files)
    .map(([name, data]) => checksumLine(name, data))
    .join("");
  const port = await serve(createServer(), (url) => files[url.replace(`/dist/${process.version}/`, "")]);
  return { files, url: `http://127.0.0.1:${port}/dist/` };
}

/** Serves the release's directory under /files/, and is a registry for it. Changes to `signer` are served. */
export async function releaseSite(directory, signer) {
  const cwd = scratchDirectory();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -days 1";
  const subject = ["-subj", "/CN=release", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...request.split(" "), ...subject], { cwd, stdio: "pipe" });

  const read = (path) => (existsSync(join(directory, path)) ? readFileSync(join(directory, path)) : undefined);
  const stem = `terraform-provider-frostmoln_${version}`;
  const [os, arch] = platformName.split("_");
  const filename = `${stem}_${platformName}.zip`;
  const protocols = JSON.parse(read(`${stem}_manifest.json`)).metadata.protocol_versions;
  const registry = () => ({
    "/.well-known/terraform.json": { "providers.v1": "/v1/" },
    "/v1/team/frostmoln/versions": { versions: [{ version, protocols, platforms: [{ os, arch }] }] },
    [`/v1/team/frostmoln/${version}/download/${os}/${arch}`]: {
      protocols,
      os,
      arch,
      filename,
      download_url: `/files/${filename}`,
      shasums_url: `/files/${stem}_SHA256SUMS`,
      shasums_signature_url: `/files/${stem}_SHA256SUMS.sig`,
      shasum: new RegExp(`(\\w+)  ${filename}`).exec(read(`${stem}_SHA256SUMS`))[1],
      signing_keys: { gpg_public_keys: [{ ascii_armor: signer.publicKey }] },
    },
  });
  const server = createTlsServer({ key: readFileSync(join(cwd, "key")), cert: readFileSync(join(cwd, "cert")) });
  const port = await serve(server, (url) =>
    url.startsWith("/files/") ? read(url.slice("/files/".length)) : JSON.stringify(registry()[url]),
  );
  return { host: `127.0.0.1:${port}`, certificate: join(cwd, "cert") };
}
