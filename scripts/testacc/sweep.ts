// Finds what acceptance runs left behind with `terraform query`, and has Terraform destroy it.
import { isBeingDeleted, isMarked, nameOf, runPrefixOf, sshKeyName, TAG } from "./marks";
import { hasRegistry } from "./registry";
import { type Attributes, objectsIn, openWorkspace, type ProviderSchema, type Setup } from "./terraform";

interface CloudObject {
  readonly type: string;
  readonly attributes: Attributes;
}

/** Types that are listed by parent. Deleting the parent would delete them too, or would be refused. */
const CHILDREN = [
  { type: "frostmoln_subnet", parent: "frostmoln_vpc", by: "vpc_id" },
  { type: "frostmoln_gateway", parent: "frostmoln_vpc", by: "vpc_id" },
  { type: "frostmoln_snapshot", parent: "frostmoln_volume", by: "volume_id" },
  { type: "frostmoln_dns_record", parent: "frostmoln_dns_zone", by: "zone_id" },
  { type: "frostmoln_lb_listener", parent: "frostmoln_load_balancer", by: "load_balancer_id" },
  { type: "frostmoln_appgw_listener", parent: "frostmoln_application_gateway", by: "gateway_id" },
  { type: "frostmoln_postgres_read_replica", parent: "frostmoln_postgres_instance", by: "instance_id" },
  { type: "frostmoln_mysql_read_replica", parent: "frostmoln_mysql_instance", by: "instance_id" },
];

const isPlatformMade = ({ type, attributes }: CloudObject) =>
  (type === "frostmoln_gateway" && attributes.origin !== "explicit") ||
  (type === "frostmoln_dns_record" && attributes.name === "@" && ["SOA", "NS"].includes(String(attributes.type)));

/** The types that others stand on, in the order of their deletion. All other types go before these. */
const LATER_ROUNDS = [
  ["dns_zone", "load_balancer", "application_gateway", "kubernetes_cluster", "postgres_instance", "mysql_instance"],
  ["launch_template", "iam_policy", "bucket", "volume"],
  ["snapshot", "image", "public_ip", "security_group"],
  ["gateway", "subnet"],
  ["vpc"],
];

function roundOf({ type, attributes }: CloudObject): number {
  // A restored volume goes before its snapshot, and any other volume after its snapshots.
  const like = type === "frostmoln_volume" && !attributes.snapshot_id ? "subnet" : type.replace("frostmoln_", "");
  return LATER_ROUNDS.findIndex((types) => types.includes(like)) + 1;
}

const describe = ({ type, attributes }: CloudObject) => `${type} ${nameOf(attributes) || attributes.id}`;

/** Deletes the objects that have both the tag and a name with this prefix. Returns whether none can be left. */
export async function sweep(
  setup: Setup,
  schema: ProviderSchema,
  prefix: string,
  signal: AbortSignal,
): Promise<boolean> {
  const workspace = openWorkspace(setup);
  const isOurs = ({ attributes }: CloudObject) => isMarked(attributes, prefix) && !isBeingDeleted(attributes);
  let problems = 0;

  async function run(command: string, ...args: string[]) {
    const { messages, errors } = await workspace.run(command, args, signal);
    problems += errors.length;
    return messages;
  }

  async function list(queries: readonly { type: string; filter: object }[]): Promise<CloudObject[]> {
    if (queries.length === 0) return [];
    const blocks = queries.map(({ type, filter }, index) => {
      const config = Object.entries(filter).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
      return `list "${type}" "q${index}" {\nprovider = frostmoln\ninclude_resource = true\nlimit = 1000000\nconfig {\n${config.join("")}}\n}\n`;
    });
    workspace.configure({ "sweep.tfquery.hcl": blocks.join("") });
    return (await run("query")).flatMap(({ list_resource_found: found }) =>
      found ? { type: found.address.split(".")[1] ?? "", attributes: found.resource_object } : [],
    );
  }

  /** Makes these the only objects that Terraform knows. */
  function store(objects: readonly CloudObject[]): void {
    workspace.configure({});
    workspace.writeState(
      objects.map(({ type, attributes }, index) => {
        const consent = type === "frostmoln_gateway" && { acknowledge_connectivity_loss: true };
        const schema_version = schema.resource_schemas[type]?.version ?? 0;
        const instances = [{ schema_version, attributes: { ...attributes, ...consent } }];
        return { mode: "managed", type, name: `swept_${index}`, instances };
      }),
    );
  }

  async function findSshKeys(others: readonly CloudObject[]): Promise<CloudObject[]> {
    const names = new Set(others.flatMap(({ attributes }) => runPrefixOf(nameOf(attributes)) ?? []).map(sshKeyName));
    if (names.size === 0) return [];
    store([...names].map((name) => ({ type: "frostmoln_ssh_key", attributes: { id: name, name } })));
    await run("apply", "-refresh-only", "-auto-approve");
    return objectsIn(workspace.readState());
  }

  const filtersOf = (type: string) => schema.list_resource_schemas[type]?.block.attributes ?? {};
  const registryIsOn = await hasRegistry(setup, signal);
  const topLevel = Object.keys(schema.list_resource_schemas).filter(
    (type) =>
      "tags" in filtersOf(type) &&
      !Object.values(filtersOf(type)).some(({ required }) => required) &&
      !CHILDREN.some((child) => child.type === type) &&
      (registryIsOn || !type.startsWith("frostmoln_container_registry")),
  );
  const parents = (await list(topLevel.map((type) => ({ type, filter: { tags: TAG } })))).filter(isOurs);

  const families = CHILDREN.flatMap(({ type, parent: parentType, by }) =>
    parents.filter((parent) => parent.type === parentType).map((parent) => ({ type, parent, by })),
  );
  const childQueries = families.map(({ type, parent, by }) => ({
    type,
    filter: by in filtersOf(type) ? { [by]: parent.attributes.id } : {},
  }));
  const problemsBefore = problems;
  const children = await list([...new Map(childQueries.map((query) => [JSON.stringify(query), query])).values()]);
  const childrenAreKnown = problems === problemsBefore;

  const doomed = new Set([...parents, ...[...children, ...(await findSshKeys(parents))].filter(isOurs)]);
  for (const { type, parent, by } of families) {
    const foreign = children.find(
      (child) =>
        child.type === type &&
        child.attributes[by] === parent.attributes.id &&
        !isOurs(child) &&
        !isPlatformMade(child),
    );
    if ((childrenAreKnown && !foreign) || !doomed.delete(parent)) continue;
    const reason = foreign ? `it holds ${describe(foreign)}, which no test made` : "what it holds could not be listed";
    setup.log(`Keeping ${describe(parent)}: ${reason}.`);
    problems++;
  }

  for (let round = 0; round <= LATER_ROUNDS.length; round++) {
    const objects = [...doomed].filter((object) => roundOf(object) === round);
    if (objects.length === 0) continue;
    for (const object of objects) setup.log(`Deleting ${describe(object)}`);
    store(objects);
    await run("destroy", "-auto-approve", "-refresh=false");
  }
  return problems === 0;
}
