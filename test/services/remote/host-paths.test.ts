import { describe } from "vitest";
import { blockCases } from "./block-cases";
import { diffCases } from "./diff-cases";
import { linkCases } from "./link-cases";
import { purgeCases } from "./purge-cases";

describe("blocks", () => blockCases({}));
describe("purge", () => purgeCases({}));
describe("diffs and secrets", () => diffCases({}));
describe("directories and links", () => linkCases({}));
