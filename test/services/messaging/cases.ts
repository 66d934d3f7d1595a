import { seedManaged, seedPlace } from "../../support/managed";

const onBroker = { idAtOnce: true, failureReason: "BROKER_REFUSED" };

const named = (kind, more = {}) => ({
  ...onBroker,
  kind,
  async setUp(mock) {
    const { id } = await seedManaged(mock, "messagingInstances");
    return {
      values: { instance_id: id, name: "it" },
      replacements: { name: "other" },
      replacingDrift: { status: "error" },
      // The name is all that the create sends.
      lookAlike: { name: "it-too" },
      ...more,
    };
  },
});

export default {
  messaging_instance: {
    kind: "messagingInstances",
    untested: { engine: "it has only one value" },
    olderState: ({ type, engine, ...rest }, version) => ({ ...rest, [version ? "type" : "engine"]: type ?? engine }),
    setUp: async (mock) => ({
      values: { name: "it", flavor_id: "mq.gp1.small", ...(await seedPlace(mock)) },
      updates: { name: "renamed", persistence_mode: "none" },
      refused: { flavor_id: "mq.gp1.medium" },
      replacements: { require_tls: false },
    }),
  },
  messaging_vhost: named("messagingVhosts"),
  messaging_user: named("messagingUsers", { local: { store_password: false } }),
  messaging_permission: {
    ...onBroker,
    kind: "messagingPermissions",
    async setUp(mock) {
      const { id: instanceId } = await seedManaged(mock, "messagingInstances");
      await mock.seed("messagingUsers", { instanceId, name: "app" });
      for (const name of ["orders", "other"]) await mock.seed("messagingVhosts", { instanceId, name });
      return {
        values: { instance_id: instanceId, user: "app", vhost: "orders", configure: "^$", write: "^$", read: "^$" },
        updates: { configure: "^a", write: "^b", read: "^c" },
        replacements: { vhost: "other" },
        drift: { read: "drifted" },
        lookAlike: { read: "theirs" },
      };
    },
  },
};
