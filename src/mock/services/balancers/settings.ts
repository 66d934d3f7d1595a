import { choice, serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  lbBusyWrites: choice(["queue", "refuse"], "With refuse, a write gets 409 while its balancer's status is PENDING_."),
  lbClearsValues: toggle(
    false,
    "An empty defaultPoolId, insertHeaders, sessionPersistence or member name in a PUT clears that value. With false, the value stays.",
  ),
  lbFillsIn: toggle(false, "A member without a subnetId gets the balancer's."),
  lbBareReplies: toggle(false, "Balancers are shown without type, and pools without proxyProtocol."),
  lbDropsZeroWeight: toggle(false, "A member that is created with the weight 0 gets 1."),
  lbTakesProvider: toggle(true, "With false, a create ignores provider, the vendor's v0.36.2's name for type."),
});
