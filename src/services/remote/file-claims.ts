import { Claims } from "../../ssh/files/claims";
import type { RemoteProvider } from "./settings";

/** Each run of Terraform configures the provider anew, so the claims of one run go with that object. */
const claims = new WeakMap<RemoteProvider, Claims>();

export function claimsOf(provider: RemoteProvider): Claims {
  const ofRun = claims.get(provider) ?? new Claims();
  claims.set(provider, ofRun);
  return ofRun;
}
