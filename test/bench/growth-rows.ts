// How the bytes and requests grow with the number of objects. Nothing is timed, so the two sizes run side by side.
import { withGateway } from "./gateway";
import { FROSTMOLN, megabytes, project, times } from "./rig";

/** At four times the objects, this much growth counts as linear. */
const LINEAR = 5;

const GATEWAY = `
resource "frostmoln_vpc" "it" {
  name = "it"
  cidr = "10.80.0.0/16"
}
resource "frostmoln_subnet" "it" {
  name   = "it"
  vpc_id = frostmoln_vpc.it.id
  cidr   = "10.80.1.0/24"
}
resource "frostmoln_application_gateway" "it" {
  name      = "it"
  flavor_id = "agw.co1.medium"
  vpc_id    = frostmoln_vpc.it.id
  subnet_id = frostmoln_subnet.it.id
}`;

/** A row for each command. `configure(count, mock)` gives the configuration. */
async function growth(what, count, commands, configure) {
  const countAll = (size) =>
    withGateway(async (mock, gateway) => {
      await mock.set({ appgwLimits: { maxWafRules: size, maxBackends: size } });
      const made = await project(FROSTMOLN + (await configure(size, mock)), { env: mock.env });
      const counts = [];
      for (const command of commands) {
        Object.assign(gateway, { requests: 0, bytes: 0 });
        await made.time(command === "plan" ? command : `${command} -auto-approve`);
        counts.push({ ...gateway });
      }
      return counts;
    });
  const [few, many] = await Promise.all([count, 4 * count].map(countAll));
  const shown = ({ bytes, requests }) => `${megabytes(bytes)} read, ${requests} requests`;
  return commands.map((command, index) => {
    const [bytes, requests] = ["bytes", "requests"].map((unit) => many[index][unit] / few[index][unit]);
    return [
      `\`${command}\`, ${4 * count} ${what}`,
      shown(many[index]),
      `${count} of them: ${shown(few[index])}`,
      `${times(bytes)} the bytes, ${times(requests)} the requests`,
      `${LINEAR}×`,
      Math.max(bytes, requests) <= LINEAR,
    ];
  });
}

export const secrets = () =>
  growth("ephemeral secrets by name", 100, ["plan"], async (count, mock) => {
    const names = (await mock.seed("secrets", { name: "secret", count })).map(({ name }) => name);
    return `ephemeral "frostmoln_secret" "it" {\nfor_each = toset(${JSON.stringify(names)})\nname = each.key\n}`;
  });

export const wafRules = () =>
  growth(
    "WAF rules",
    50,
    ["apply"],
    (count) => `${GATEWAY}
      resource "frostmoln_appgw_waf_policy" "it" {
        gateway_id = frostmoln_application_gateway.it.id
        name       = "it"
      }
      resource "frostmoln_appgw_waf_rule" "it" {
        count      = ${count}
        gateway_id = frostmoln_application_gateway.it.id
        policy_id  = frostmoln_appgw_waf_policy.it.id
        rule_key   = "rule-\${count.index}"
        kind       = "builder"
        builder_json = jsonencode({
          phase      = 1
          conditions = [{ variable = "REQUEST_URI", operator = "@beginsWith", value = "/\${count.index}" }]
          action     = { type = "deny" }
        })
      }`,
  );

export const backends = () =>
  growth(
    "gateway backends",
    100,
    ["apply", "destroy"],
    (count) => `${GATEWAY}
      resource "frostmoln_appgw_backend_pool" "it" {
        gateway_id = frostmoln_application_gateway.it.id
        name       = "it"
      }
      resource "frostmoln_appgw_backend" "it" {
        count      = ${count}
        gateway_id = frostmoln_application_gateway.it.id
        pool_id    = frostmoln_appgw_backend_pool.it.id
        address    = "10.80.1.20"
        port       = 8000 + count.index
      }`,
  );
