import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { Refusal } from "../../platform/refusal";

export interface Bucket extends Stored {
  region: string;
  defaultStorageClass: string;
  versioning: string;
  acl: string;
  objectCount: number;
  totalSize: number;
  quotaBytes?: number;
}

export const buckets = store<Bucket>({ noun: "bucket", key: "name" });

export const noStorageAccount = () => new Refusal(404, "not_found", "storage account not found");
