export default {
  dns_zone: {
    kind: "dnsZones",
    setUp: async () => ({
      values: { name: "example.com.", email: "a@example.com", description: "words", ttl: 600 },
      updates: { email: "b@example.com", description: "new words", ttl: 900 },
      replacements: { name: "example.org." },
    }),
  },
  dns_record: {
    kind: "dnsRecords",
    setUp: async (mock) => ({
      values: {
        zone_id: (await mock.seed("dnsZones", { name: "records.example." })).id,
        name: "www",
        type: "A",
        records: ["192.0.2.1", "192.0.2.2"],
        comment: "words",
      },
      updates: { records: ["192.0.2.3"], ttl: 60, comment: "new words" },
      replacements: { name: "other" },
    }),
  },
};
