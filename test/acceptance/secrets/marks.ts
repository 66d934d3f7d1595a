// Marked values, and how to recognise one in a text.
import { hash, randomUUID } from "node:crypto";

/** It has the form of the secrets that the mock makes, so one pattern finds both. */
export const newMark = () => `mock-planted-${randomUUID()}`;

const MARK = /fmk_mock_[\da-f]{32}|mock-(?:[a-z\d]+-)*?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

export const marksIn = (text) => text.match(MARK) ?? [];

/** What gives a secret away: its marks, a line of a key, or else all of it. */
export function piecesOf(secret) {
  // The first line of an OpenSSH key is the same in all of them.
  if (secret.startsWith("-----BEGIN")) return [secret.split("\n").findLast((line) => line.length >= 64)];
  return marksIn(secret).length > 0 ? marksIn(secret) : [secret];
}

/** As it is, in hex, and in base64 at each of the three offsets that it may have in a longer text. */
function spellings(piece) {
  const inBase64 = [0, 1, 2].map((skipped) => btoa(piece.slice(skipped)).slice(0, -4));
  return [piece, Buffer.from(piece).toString("hex"), ...inBase64];
}

export const holds = (text, piece) => spellings(piece).some((spelling) => text.includes(spelling));

/** A digest lets a weak secret be guessed. */
export const holdsDigest = (text, secret) => text.includes(hash("sha256", secret));
