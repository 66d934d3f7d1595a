// Finds out which local user made a connection to a port on 127.0.0.1. Only Linux tells.
import { readFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { endianness } from "node:os";

/** The kernel prints each four bytes of an address as a number in the machine's byte order. */
const LOOPBACK_HEX = endianness() === "LE" ? "0100007F" : "7F000001";
/** The tables may change while they are read, and a row can then be skipped. */
const READS = 3;

/** Throws unless the connection comes from the user that we run as. */
export async function checkPeerUser({ remotePort, localPort, remoteAddress }: Socket): Promise<void> {
  if (process.platform !== "linux") return;
  const user = await userAt(remoteAddress, remotePort, localPort);
  if (user === process.geteuid?.()) return;
  const who = user === undefined ? "whose user /proc/net/tcp does not show" : `from another user (ID ${user})`;
  throw new Error(`A local connection ${who} was refused. Only the user who runs Terraform may use the tunnel.`);
}

async function userAt(address = "", port = 0, tunnelPort = 0): Promise<number | undefined> {
  const bytes = address.split(".").map((byte) => hex(Number(byte), 2));
  const from = `${(endianness() === "LE" ? bytes.reverse() : bytes).join("")}:${hex(port, 4)}`;
  const to = `${LOOPBACK_HEX}:${hex(tunnelPort, 4)}`;
  for (let reads = 0; reads < READS; reads++) {
    // A client with an IPv6 socket, as in Java, is in the second table under a mapped address.
    for (const table of ["/proc/net/tcp", "/proc/net/tcp6"]) {
      const user = findUser(await readFile(table, "latin1").catch(() => ""), from, to);
      if (user !== undefined) return user;
    }
  }
  return undefined;
}

function findUser(table: string, from: string, to: string): number | undefined {
  for (const row of table.split("\n").filter((one) => one.includes(from))) {
    const [, local, remote, , , , , user, , inode] = row.trim().split(/\s+/);
    // A socket that its process has closed has no inode, and may be listed as root's.
    if (local?.endsWith(from) && remote?.endsWith(to) && (inode !== "0" || user !== "0")) return Number(user);
  }
  return undefined;
}

const hex = (value: number, digits: number) => value.toString(16).toUpperCase().padStart(digits, "0");
