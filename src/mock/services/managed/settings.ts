import { choice, duration, serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  managedStartLag: duration(0, "How long a managed instance still says creating after its operation has completed."),
  managedTls: toggle(true, "With false, new managed instances get no TLS, and requireTls is refused."),
  managedWireNames: choice(
    ["new", "both", "old"],
    "Whether replies say type or engine. With both or old, requests may say either. v0.36.2 needs one of those.",
  ),
  managedOldResize: toggle(false, 'A resize answers 200 {"status": "resizing"} and names no operation.'),
});
