export async function setUp({ mock }) {
  await mock.seed("containerRegistries");
  await mock.seed("registryRepositories", { name: "team/app" });
  await mock.seed("registryArtifacts", { repository: "team/app", tags: ["v1"] });
}
