import { PLACE } from "../ignition/fields";
import type { Report } from "../ignition/report";
import { checkCompression, checkUrl, schemeOf } from "../ignition/rules";
import { entriesOf } from "../yaml/node";
import { type Config, type Resource, resourcesOf } from "./schema";

export const HTTP = ["http", "https"];

export function checkResources(config: Config, spec: number, report: Report): void {
  const schemes = [...HTTP, "tftp", "s3", "data", ...(spec >= 2 ? ["gs"] : []), ...(spec >= 4 ? ["arn"] : [])];
  for (const resource of resourcesOf(config)) {
    if (resource.source) checkUrl([resource, "source"], resource.source, schemes, report);
    checkCompression([resource, "compression"], resource.compression, report);
    checkInheritedGzip(resource, report);
    checkHash(resource, spec, report);
    checkHeaders(resource, report);
  }
  const { config: references, security, proxy = {} } = config.ignition ?? {};
  for (const reference of [...(references?.merge ?? []), ...(security?.tls?.certificate_authorities ?? [])]) {
    if (!reference.source) report.error([reference], "An entry has no source", "Set `source`, `inline` or `local`.");
  }
  for (const field of ["http_proxy", "https_proxy"] as const) {
    if (proxy[field] !== undefined) checkUrl([proxy, field], proxy[field], HTTP, report);
  }
  if (schemeOf(proxy.https_proxy ?? "") === "http") {
    report.warn([proxy, "https_proxy"], "The HTTPS proxy is reached without TLS", "Use an `https://` URL.");
  }
}

/** A snippet that gives only a `source` keeps the `gzip` that was chosen for the text which it replaces. */
function checkInheritedGzip(resource: Resource, report: Report): void {
  if (!resource.inline || resource.compression !== "gzip") return;
  const written = entriesOf(resource[PLACE]?.node);
  if (!written.has("source") || written.has("compression")) return;
  const detail =
    'The text that it replaces was compressed, so Ignition would try to unpack this too. Add `compression: ""`.';
  report.warn([resource, "source"], "A source inherits gzip", detail);
}

function checkHash(resource: Resource, spec: number, report: Report): void {
  const hash = resource.verification?.hash;
  if (hash === undefined) return;
  const site = [resource, "verification", "hash"] as const;
  if (resource.source === undefined)
    report.error(site, "A hash has no source to verify", "Add the source, or remove the hash.");
  if (/^sha512-.{128}$/s.test(hash) || (spec >= 1 && /^sha256-.{64}$/s.test(hash))) return;
  const forms = `\`sha512-\` and 128 hexadecimal digits${spec >= 1 ? ", or `sha256-` and 64" : ""}`;
  report.error(site, "A hash is malformed", `Write ${forms}.`);
}

function checkHeaders(resource: Resource, report: Report): void {
  const { http_headers: headers = [], source = "" } = resource;
  if (headers.length > 0 && !HTTP.includes(schemeOf(source))) {
    report.error(
      [resource, "http_headers"],
      "HTTP headers need an HTTP source",
      "Use an http or https `source`, or remove them.",
    );
  }
  for (const header of headers) {
    if (!header.name) report.error([header, "name"], "A header has no name", "Set `name`.");
    if (header.value === "")
      report.error([header, "value"], "A header's value is empty", "Give a value, or leave `value` out.");
  }
}
