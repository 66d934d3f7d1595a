import * as v from "valibot";
import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { wholeNumber } from "../../platform/refusal";

export interface Zone extends Stored {
  email: string;
  ttl: number;
  serial: number;
  /** Only the latest of them ends the status "pending". */
  recordWrites: number;
  nameServers: string[];
}

/** All the values of one name and type. The API calls its `description` a comment. */
export interface RecordSet extends Stored {
  parent: Zone;
  type: string;
  values: string[];
  ttl: number;
}

export const zones = store<Zone>({ noun: "DNS zone", prefix: "dnz" });
export const recordSets = store<RecordSet>({ noun: "DNS record", prefix: "dnr", parent: zones });

export const optionalTtl = v.nullish(wholeNumber(1, 2 ** 31 - 1));
