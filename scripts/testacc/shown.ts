// Compares what was sent with what the platform shows. That comes from an import, which starts from nothing but an ID,
// so the provider cannot fill a value in from the configuration or from state.
import { FIRST_TAGS } from "./configuration";
import { TAG, tagsOf } from "./marks";
import type { AttributeSchemas, Attributes } from "./terraform";

/** Arguments that only steer the provider, or that the API never returns. Any other that is missing is a failure. */
const UNREADABLE: { readonly [type: string]: readonly string[] } = {
  frostmoln_appgw_certificate: ["chain_pem"],
  frostmoln_gateway: ["acknowledge_connectivity_loss"],
  frostmoln_image: ["source_file", "source_file_hash"],
  frostmoln_kubernetes_cluster: ["retained_volumes_on_destroy", "store_kubeconfig"],
  frostmoln_messaging_user: ["store_password"],
  frostmoln_postgres_instance: ["restore_from"],
  frostmoln_webserver_deployment: ["source_archive"],
};

const isObject = (value: unknown): value is Attributes => typeof value === "object" && value !== null;

function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" && value.startsWith("{") ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The platform may reorder a list, add fields to an object or a JSON document, and trim a text. */
function shows(sent: unknown, shown: unknown, schemas?: AttributeSchemas): boolean {
  const [wanted, found] = [parsed(sent), parsed(shown)];
  if (wanted === null) return true;
  if (Array.isArray(wanted)) {
    const items = found ?? [];
    if (!Array.isArray(items) || items.length !== wanted.length) return false;
    return wanted.every((item) => items.some((other) => shows(item, other, schemas)));
  }
  if (isObject(wanted)) return differences(wanted, isObject(found) ? found : {}, schemas).length === 0;
  return typeof wanted === "string" && typeof found === "string" ? wanted.trim() === found.trim() : wanted === found;
}

function differences(sent: Attributes, shown: Attributes, schemas?: AttributeSchemas): string[] {
  return Object.keys(sent).filter((name) => {
    const schema = schemas?.[name];
    const isArgument = !schemas || schema?.required || schema?.optional;
    return isArgument && !shows(sent[name], shown[name], schema?.nested_type?.attributes);
  });
}

function showsTags(sent: Attributes, shown: Attributes): boolean {
  const wanted: Attributes = { ...TAG, ...(sent.tags as Attributes) };
  return Object.keys({ ...FIRST_TAGS, ...wanted }).every((key) => tagsOf(shown)[key] === wanted[key]);
}

/** The platform stores a CAA value without its quotes. */
function asStored(type: string, sent: Attributes): Attributes {
  if (type !== "frostmoln_dns_record" || sent.type !== "CAA") return sent;
  return { ...sent, records: (sent.records as string[]).map((value) => value.replaceAll('"', "")) };
}

/** The names of the arguments that the platform does not show as they were sent. */
export function argumentsNotShown(
  type: string,
  schemas: AttributeSchemas,
  sent: Attributes,
  shown: Attributes,
): string[] {
  const names = differences(asStored(type, sent), shown, schemas).filter(
    (name) => name !== "tags" && !name.endsWith("_wo_version") && !UNREADABLE[type]?.includes(name),
  );
  return "tags_all" in schemas && !showsTags(sent, shown) ? [...names, "tags"] : names;
}
