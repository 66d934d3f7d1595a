import * as v from "valibot";
import type { Wire } from "../../http/call";
import { byTag, kind } from "../../kind/kind";
import { later } from "../../platform/later";
import { absentAs, newRecord } from "../../platform/record";
import { conflict, invalid, optionalText, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { optionalTtl, type RecordSet, recordSets, type Zone, zones } from "./records";
import { settings } from "./settings";
import { isRecordName, storedValues } from "./values";

const values = v.pipe(v.array(requiredText), v.nonEmpty("needs at least one value"));
const editable = { records: v.nullish(values), ttl: optionalTtl, comment: v.nullish(v.string()) };
const editSchema = v.object(editable);

const recordWire: Wire<RecordSet> = (record, spell) =>
  omitEmpty({
    id: recordSets.spell(spell, record),
    zoneId: zones.spell(spell, record.parent),
    name: record.name,
    type: record.type,
    records: record.values,
    ttl: record.ttl,
    comment: record.description,
    tags: shownTags(record),
    createdAt: record.createdAt,
    updatedAt: record.updatedAt,
  });

function noteRecordWrite(tenant: Tenant, zone: Zone): void {
  zone.serial++;
  zone.status = "pending";
  const write = ++zone.recordWrites;
  later(tenant, settings.of(tenant).dnsPendingTime, () => {
    if (zone.recordWrites === write && zone.status === "pending") zone.status = "active";
  });
}

type Edit = v.InferOutput<typeof editSchema>;

/** Such a change leaves the zone untouched. */
const isOnlyTags = ({ records, ttl, comment }: Edit) => (records ?? ttl ?? comment ?? null) === null;

function edit(record: RecordSet, input: Edit, tenant: Tenant): void {
  if (isOnlyTags(input)) return;
  const { records, ttl, comment } = input;
  if (records) record.values = storedValues(record.type, records);
  record.ttl = ttl ?? record.ttl;
  record.description = comment ?? record.description;
  noteRecordWrite(tenant, record.parent);
}

recordSets.onRemove((tenant, { parent }) => {
  if (!parent.gone) noteRecordWrite(tenant, parent);
});

export const recordKind = kind(recordSets, {
  name: "dnsRecords",
  path: "/dns/zones/:zone/records",
  wire: recordWire,
  tagRules: strictTags,
  create: {
    body: v.object({
      name: v.pipe(
        requiredText,
        v.check(isRecordName, "must be @, or ASCII labels without a final dot"),
        v.toLowerCase(),
      ),
      type: v.picklist(["A", "AAAA", "CNAME", "MX", "TXT", "NS", "SRV", "CAA", "PTR"]),
      records: values,
      ttl: optionalTtl,
      comment: optionalText,
      tags: optionalTags,
    }),
    make({ name, type, records, ttl, comment }, { tenant, parent, tags }) {
      const stored = storedValues(type, records);
      if (name === "@" && type === "CNAME") throw conflict("a CNAME cannot stand beside the zone's SOA and NS records");
      for (const other of recordSets.all(tenant, parent)) {
        if (other.name !== name) continue;
        if (other.type === type) throw conflict(`${name} already has a record of type ${type}`);
        if ([type, other.type].includes("CNAME")) throw conflict(`${name} cannot have a CNAME beside another type`);
      }
      noteRecordWrite(tenant, parent);
      const record = newRecord(tenant, "active", { name, description: comment, tags });
      return { ...record, parent, type, values: stored, ttl: ttl ?? parent.ttl };
    },
  },
  list: { key: "records", filters: { tag: byTag } },
  update: {
    method: "PUT",
    body: v.object({ ...editable, tags: optionalTags }),
    apply(record, input, { tenant }) {
      if (isOnlyTags(input)) return;
      const resets = absentAs<Edit>(tenant, input, { records: [], ttl: record.parent.ttl, comment: "" });
      if (resets.records) throw invalid("records", "is required");
      edit(record, { ...input, ...resets }, tenant);
    },
  },
  delete: {},
  control: {
    parentField: "zoneId",
    seedDefaults: { name: "seeded", type: "A", records: ["192.0.2.1"] },
    sharedFields: ["createdAt", "tags"],
    patch: { body: editSchema, apply: edit },
  },
});
