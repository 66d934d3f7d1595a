import { choice, duration, serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  sendAttachment: toggle(true, "With false, public IPs have no attachment."),
  stampVpcs: toggle(
    true,
    "With false, a new VPC gets no frostmoln_enclave_key tag, which the vendor's v0.36.2 trips over.",
  ),
  gatewayPoolExhausted: toggle(false, "A gateway with no public IP of its own gets GATEWAY_POOL_EXHAUSTED."),
  routing: choice(
    ["on", "off", "unavailable", "noInternet", "unreadable"],
    "off gives a plain 404 on routes, unavailable ROUTES_UNAVAILABLE, noInternet ROUTE_INTERNET_UNAVAILABLE, and unreadable GATEWAY_ROUTE_TABLE_UNREADABLE.",
  ),
  routeWriteTime: duration(0, "A route write this soon after the VPC's last one gets ROUTE_WRITE_CONFLICT."),
});
