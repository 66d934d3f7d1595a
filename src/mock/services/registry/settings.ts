import { serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  registryTagsUnavailable: toggle(false, "Registry, cache and credential replies have tagsUnavailable and no tags."),
  registryLargeCredentialIds: toggle(false, "New credentials get IDs above 2^53, which a double cannot hold."),
  registryOmitsSecret: toggle(false, "The reply to a credential's create has no secret."),
  registryMayDeleteArtifacts: toggle(true, "With false, the caller lacks what a retention policy needs, and gets 403."),
  registryRepeatsArtifacts: toggle(false, "The artifact list gives some digests twice, as when its order shifts."),
  registryOffersUpstreams: toggle(true, "With false, the catalog of upstreams is empty."),
});
