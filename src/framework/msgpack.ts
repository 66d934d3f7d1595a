/**
 * msgpackr makes one TextDecoder as it loads, and a default one drops the BOM from the start of a string.
 * The planned value would then differ from the configuration, so it is given one that keeps the BOM.
 */
function loadMsgpackr(): typeof import("msgpackr") {
  const Original = globalThis.TextDecoder;
  globalThis.TextDecoder = class extends Original {
    constructor() {
      super("utf-8", { ignoreBOM: true });
    }
  };
  try {
    return require("msgpackr/index-no-eval");
  } finally {
    globalThis.TextDecoder = Original;
  }
}

const { Packr, addExtension } = loadMsgpackr();

// Terraform's unknown is extension 0, which msgpackr maps to `undefined` both ways. Extension 12 is an unknown
// with refinements, which are safe to drop.
addExtension({ type: 12, unpack: () => undefined });

// Maps stay `Map`s: as objects, keys such as `__proto__` and `toJSON` would not survive.
const packr = new Packr({ useRecords: false, mapsAsObjects: false });

export const pack = (wire: unknown): Uint8Array => packr.pack(wire);
export const unpack = (bytes: Uint8Array): unknown => packr.unpack(bytes);
