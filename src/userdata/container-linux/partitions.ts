import type { Report } from "../ignition/report";
import type { Partition } from "./schema";

const TYPE_GUIDS = new Map(
  Object.entries({
    linux_filesystem_data: "0fc63daf-8483-4772-8e79-3d69d8477de4",
    swap_partition: "0657fd6d-a4ab-43c4-84e5-0933c84b4f4f",
    raid_partition: "a19d880f-05fc-4d3b-a006-743f0f84911e",
    raid_containing_root: "be9067b9-ea49-4f15-b4f6-f36f8c9e1818",
  }),
);

/** Turns a partition's type name into its GUID, and its dimensions into MiB. */
export function expandPartition(partition: Partition, report: Report): void {
  partition.type_guid = TYPE_GUIDS.get(partition.type_guid ?? "") ?? partition.type_guid;
  for (const field of ["size", "start"] as const) {
    const written = partition[field];
    if (!written) continue;
    const mib = parseMib(written);
    if (Number.isSafeInteger(mib)) partition[`${field}_mib`] = mib;
    else
      report.error(
        [partition, field],
        "A size is not a whole number of MiB",
        "Write it with a unit and no space, such as `512MiB` or `1.5GiB`.",
      );
  }
}

const AMOUNT = /(\d+(?:\.\d*)?|\.\d+)(?:([KMGTPE])i?)?B/gy;

function parseMib(written: string): number {
  const text = written.replace(/^\+/, "");
  if (text === "0") return 0;
  const amounts = [...text.matchAll(AMOUNT)];
  if (amounts.length === 0 || amounts.map(([amount]) => amount).join("") !== text) return Number.NaN;
  const bytes = amounts.map(([, number, prefix = " "]) => Number(number) * 1024 ** " KMGTPE".indexOf(prefix));
  return Math.trunc(bytes.reduce((sum, part) => sum + part)) / 1024 ** 2;
}
