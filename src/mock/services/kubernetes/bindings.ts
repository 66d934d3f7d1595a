import * as v from "valibot";
import { type Call, show, type Wire } from "../../http/call";
import { alsoInHomeTenant, byTag, kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { conflict, nested, parse, Refusal, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import { type Tenant, timestamp } from "../../platform/tenant";
import { shownTags } from "../../platform/wire";
import { clusters } from "./records";
import { DNS_LABEL, DNS_SUBDOMAIN } from "./schemas";
import { settings } from "./settings";

export interface Binding extends Stored {
  clusterId: string;
  namespace: string;
  serviceAccount: string;
  scopes: string[];
  /** The attachments of policies to it, which the access service keeps. */
  attachments: Set<Stored>;
}

export const bindings = store<Binding>({ noun: "workload identity binding", prefix: "wib" });

export const wouldHaveNoGrant = () =>
  nested(400, "BINDING_WOULD_HAVE_NO_GRANT", "the binding would be left with no scope and no policy");

const scopeList = v.nullish(v.array(requiredText), () => []);

function checkScopes(tenant: Tenant, scopes: string[]): void {
  if (scopes.length > 0 && settings.of(tenant).bindingScopesRetired) {
    throw new Refusal(400, "BINDING_SCOPES_RETIRED", "scopes are retired; attach a policy");
  }
  if (scopes.some((scope) => scope.includes("*"))) {
    throw new Refusal(400, "WILDCARD_SCOPE_NOT_ALLOWED", "a binding takes no wildcard scope");
  }
}

const bindingWire: Wire<Binding> = (binding, spell, tenant) => ({
  id: bindings.spell(spell, binding),
  tenantId: spell("ten", tenant.id),
  clusterId: spell("k8s", binding.clusterId),
  namespace: binding.namespace,
  serviceAccount: binding.serviceAccount,
  scopes: settings.of(tenant).bindingScopesHidden ? [] : binding.scopes,
  tags: shownTags(binding),
  createdAt: binding.createdAt,
  updatedAt: binding.updatedAt ?? binding.createdAt,
});

/** An absent list clears the scopes. */
function replaceScopes(call: Call) {
  const binding = target(bindings, call);
  const { scopes } = parse(v.object({ scopes: scopeList }), call.body);
  checkScopes(call.tenant, scopes);
  if (scopes.length === 0 && binding.scopes.length > 0 && binding.attachments.size === 0) throw wouldHaveNoGrant();
  Object.assign(binding, { scopes, updatedAt: timestamp(call.tenant.settings) });
  return show(call, binding, bindingWire);
}

export const bindingKind = alsoInHomeTenant(
  kind(bindings, {
    name: "workloadIdentityBindings",
    path: "/workload-identity/bindings",
    wire: bindingWire,
    tagRules: strictTags,
    create: {
      body: v.object({
        clusterId: requiredText,
        namespace: v.pipe(v.string(), v.regex(DNS_LABEL, "must be a DNS label")),
        serviceAccount: v.pipe(v.string(), v.regex(DNS_SUBDOMAIN, "must be a DNS subdomain")),
        scopes: scopeList,
        tags: optionalTags,
      }),
      make({ namespace, serviceAccount, scopes, ...input }, { tenant, tags, call }) {
        // A seed may have scopes, which makes it an old binding.
        if (call) checkScopes(tenant, scopes);
        const clusterId = clusters.require(tenant, input.clusterId).id;
        const isSame = (other: Binding) =>
          other.clusterId === clusterId && other.namespace === namespace && other.serviceAccount === serviceAccount;
        if (bindings.all(tenant).some(isSame)) throw conflict("this service account already has a binding");
        const record = newRecord(tenant, "active", { tags });
        return { ...record, clusterId, namespace, serviceAccount, scopes, attachments: new Set<Stored>() };
      },
    },
    list: { key: "bindings", paging: "cursor", filters: { tag: byTag } },
    update: { method: "PATCH", body: v.object({ tags: optionalTags }) },
    delete: {},
    routes: { "PUT /workload-identity/bindings/:id": replaceScopes },
    control: {
      seedDefaults: { namespace: "default", serviceAccount: "seeded" },
      sharedFields: ["createdAt", "tags"],
      hidden: ({ scopes }) => ({ scopes }),
      patch: {
        body: v.object({ scopes: v.optional(v.array(requiredText)) }),
        apply(binding, { scopes }) {
          binding.scopes = scopes ?? binding.scopes;
        },
      },
    },
  }),
);
