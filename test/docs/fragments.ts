// A guide shows only the part of a configuration that it is about. This adds the rest, with unknown values, so that
// Terraform can validate the part.
import { frostmoln } from "../../src/provider";
import { REQUIRED_PROVIDERS } from "../support/terraform";

const UNKNOWN = "var.unknown";
const CATALOGS = {
  resource: frostmoln.resources,
  data: frostmoln.dataSources,
  ephemeral: frostmoln.ephemeralResources,
};
const OBJECT_BLOCK = /^(resource|data|ephemeral) "(frostmoln_\w+)" .*\{\n[\s\S]*?^\}/gm;
const WHOLE_CONFIGURATION = /^(\w+ "|(terraform|locals|moved|import|removed) \{)/m;

const unique = (list) => [...new Set(list)];
const captures = (code, pattern) => unique([...code.matchAll(pattern)].map((match) => match[1]));
const schemaOf = async (mode, type) => (await CATALOGS[mode][type]?.())?.attributes ?? {};
const unknownArgument = (name) => `${name} = ${UNKNOWN}\n`;

/** Every argument that `written` lacks. A block is left out, unless it is the `ssh` block that its type needs. */
function otherArguments(schema, written = []) {
  const lacking = Object.entries(schema).filter(([name, { mode }]) => mode !== "computed" && !written.includes(name));
  return lacking
    .map(([name, { block }]) => {
      if (!block) return unknownArgument(name);
      return name === "ssh" ? `ssh {\n${unknownArgument("host")}}\n` : "";
    })
    .join("");
}

/** In a resource, `# ...` stands for the arguments that it does not show. */
async function fillEllipses(code) {
  let filled = code;
  for (const [text, mode, type] of code.matchAll(OBJECT_BLOCK)) {
    const rest = otherArguments(await schemaOf(mode, type), captures(text, /^ {2}(?:dynamic ")?(\w+)/gm));
    filled = filled.replace(text, () => text.replace(/^ {2}# \.\.\..*\n/m, rest));
  }
  return filled;
}

/** Bare arguments go into the first resource on the page that takes them all, itself or in its `ssh` block. */
async function enclose(code, pageText) {
  const names = captures(code, /^(\w+)/gm).filter((name) => !["lifecycle", "depends_on"].includes(name));
  for (const type of captures(pageText, /\b(frostmoln_\w+)/g).filter((name) => name in CATALOGS.resource)) {
    const schema = await schemaOf("resource", type);
    const resource = (body) => `resource "${type}" "fragment" {\n  # ...\n${body.replace(/^(?=.)/gm, "  ")}}\n`;
    if (names.every((name) => name in schema)) return resource(code);
    if (schema.ssh && names.every((name) => name in schema.ssh.type.attributes)) {
      return resource(`ssh {\n${names.includes("host") ? "" : unknownArgument("host")}${code}}\n`);
    }
  }
  return code;
}

/** Local files and other providers are not at hand, so what comes from them is unknown. */
const withoutOutsideWorld = (code) =>
  code
    .replace(/\b(templatefile|file\w*)\("/g, (call) => `${call}\${${UNKNOWN}}`)
    .replace(/^provider "(?!frostmoln)\w+"/gm, "locals")
    .replace(/^resource "null_resource"([\s\S]*?)triggers/gm, 'resource "terraform_data"$1triggers_replace')
    .replace(/\b(module|(?:ephemeral\.)?(?:tls|random)_\w+)\.(?=\w)/g, `${UNKNOWN}.`);

/** `count` or `for_each`, if the references to an object treat it as several. */
function repetition(suffixes) {
  if (suffixes.some((suffix) => suffix.startsWith("."))) return "";
  return unknownArgument(suffixes.some((suffix) => /^\[(\d|\*|count)/.test(suffix)) ? "count" : "for_each");
}

/** Declarations of the objects, variables and locals that the code refers to and does not declare. */
async function missingDeclarations(code) {
  const references = [
    ...code
      .replace(/^\s*(from\s*=|#).*/gm, "")
      .matchAll(/(?<![\w.])(?:(data|ephemeral)\.)?(frostmoln_\w+)\.([\w-]+)(?=(.*))/g),
  ].map(([, mode = "resource", type, name, suffix]) => ({ mode, type, head: `${mode} "${type}" "${name}"`, suffix }));
  const declarations = [];
  for (const head of unique(references.map((one) => one.head)).filter((one) => !code.includes(one))) {
    const uses = references.filter((one) => one.head === head);
    const body = otherArguments(await schemaOf(uses[0].mode, uses[0].type));
    declarations.push(`${head} {\n${repetition(uses.map((one) => one.suffix))}${body}}\n`);
  }
  for (const name of captures(`${UNKNOWN} ${code}`, /\bvar\.(\w+)/g)) {
    if (!code.includes(`variable "${name}"`)) declarations.push(`variable "${name}" {}\n`);
  }
  const ownLocals = code.match(/^locals \{[\s\S]*?^\}/gm)?.join("\n") ?? "";
  for (const name of captures(code, /\blocal\.(\w+)/g)) {
    if (!new RegExp(`^  ${name} +=`, "m").test(ownLocals)) declarations.push(`locals {\n${unknownArgument(name)}}\n`);
  }
  return declarations.join("");
}

async function complete({ code, pageText }) {
  const enclosed = WHOLE_CONFIGURATION.test(code) ? code : await enclose(code, pageText);
  const shown = await fillEllipses(withoutOutsideWorld(enclosed));
  const supplied = (code.includes("required_providers") ? "" : REQUIRED_PROVIDERS) + (await missingDeclarations(shown));
  return { shown, supplied };
}

export async function writeAsRoot(tf, block) {
  const { shown, supplied } = await complete(block);
  tf.write(block.kind === "query" ? "shown.tfquery.hcl" : "shown.tf", shown);
  tf.write("versions.tf", supplied);
}

/** Each block becomes a module in a directory named after its place in the docs, which diagnostics then give. */
export async function writeAsModules(tf, blocks) {
  const calls = [];
  for (const [index, block] of blocks.entries()) {
    const { shown, supplied } = await complete(block);
    tf.write(`${block.where}/shown.tf`, shown);
    tf.write(`${block.where}/supplied.tf`, supplied);
    const inputs = captures(shown + supplied, /^variable "(\w+)"/gm).map(unknownArgument);
    calls.push(`module "block_${index}" {\nsource = "./${block.where}"\n${inputs.join("")}}\n`);
  }
  tf.configure(`variable "unknown" {}\n${calls.join("")}`);
  await tf.ok("get");
}
