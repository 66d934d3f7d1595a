import { describe } from "vitest";
import { startBusyBox } from "../../support/sshd-others";
import { blockCases } from "./block-cases";
import { diffCases } from "./diff-cases";
import { linkCases } from "./link-cases";
import { purgeCases } from "./purge-cases";

describe("BusyBox", () => {
  for (const cases of [blockCases, purgeCases, diffCases, linkCases]) cases({ start: startBusyBox });
});

describe("SFTP only", () => {
  for (const cases of [diffCases, linkCases]) cases({ sftpOnly: true });
});
