import {
  computed,
  entity,
  findOrRefuseHomeTenant,
  identifier,
  idType,
  isBlank,
  nullable,
  optional,
  parentId,
  required,
  strictTags,
  string,
  timestamps,
  unorderedListOf,
} from "../../engine";
import { isDnsLabel, isDnsSubdomain, refuseLongDnsPart } from "./node-labels";

const NOUN = "workload identity binding";
const BINDINGS = "/workload-identity/bindings";
const FIXED = "a binding cannot be moved to another service account";
const RETIRED =
  "The platform has retired scopes, and refuses to set any. Remove scopes, and grant rights with frostmoln_iam_policy_attachment.";

export const binding = entity({
  noun: NOUN,
  doc: "Lets the pods of one Kubernetes service account call the Frostmoln API, with the rights of the attached policies.",
  notes: `A binding with no policy attached can do nothing.

The platform refuses to detach a binding's last policy, and Terraform destroys the attachment first. To destroy both, first remove the attachment from state with \`terraform state rm\`. Deleting the binding then deletes the attachment too.`,
  path: BINDINGS,
  list: { use: "search" },
  updateMethod: "PATCH",
  nameAttribute: "service_account",
  tags: strictTags,
  loses: "its policy attachments, so its pods have no rights until those are made again",
  attributes: {
    id: identifier("ID of the binding."),
    cluster_id: parentId("frostmoln_kubernetes_cluster", "Cluster that the service account is in.", FIXED),
    namespace: required(string, "Kubernetes namespace of the service account.", {
      replace: FIXED,
      check: (name) =>
        isDnsLabel(name) ? undefined : "It must be 1 to 63 lower-case letters, digits and -, with no - at either end.",
    }),
    service_account: required(string, "Name of the service account.", {
      replace: FIXED,
      references: refuseLongDnsPart,
      check: (name) =>
        isDnsSubdomain(name)
          ? undefined
          : "It must be up to 253 lower-case letters, digits, - and ., with a letter or digit at both ends of each part.",
    }),
    scopes: optional(
      unorderedListOf(string),
      "Rights of a binding from before the platform had policies. The platform accepts no new scopes, so attach a policy instead.",
      {
        deprecated: true,
        check: ({ length }) => (length === 0 ? "It must not be empty. Leave it out for no scopes." : undefined),
        references: async () => RETIRED,
      },
    ),
    tenant_id: computed(nullable(idType), "ID of the tenant."),
    ...timestamps,
  },
  plan({ prior, planned, changed, action, warn }) {
    const isReplaced = action() === "replace";
    if (planned.scopes !== null && (isReplaced || changed("scopes"))) {
      warn("The platform will probably refuse these scopes", RETIRED, "scopes");
    } else if (prior && changed("scopes")) {
      warn(
        `The binding of "${prior.service_account}" loses its scopes`,
        "They cannot be set again. Its pods keep only what the attached policies grant, which may be less. With no policy attached, the platform refuses the change.",
        "scopes",
      );
    }
  },
  advice: () => ({
    BINDING_SCOPES_RETIRED: RETIRED,
    BINDING_WOULD_HAVE_NO_GRANT: "Attach a policy in one apply, and remove scopes in the next.",
  }),
  find: findOrRefuseHomeTenant(NOUN, BINDINGS),
  // Replies may hide the scopes that an older binding holds. As drift, that would plan a write that is refused.
  observe: ({ shown }, prior) => (isBlank(shown.scopes ?? null) ? { scopes: prior.scopes } : {}),
  async update({ send }) {
    // A PUT without scopes clears them, so tags have a request of their own.
    await send(["scopes"], { method: "PUT" });
    await send(["tags"]);
  },
});
