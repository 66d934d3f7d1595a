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

// To Terraform every extension type is an unknown, and what it carries is safe to drop. msgpackr already maps type 0
// to `undefined`, both ways. It reads a type 114 of one or two bytes as its own, and that cannot be switched off.
for (let type = 1; type <= 0xff; type++) addExtension({ type, unpack: () => undefined });

// Maps stay `Map`s: as objects, keys such as `__proto__` and `toJSON` would not survive.
const packr = new Packr({ useRecords: false, mapsAsObjects: false });

export const pack = (wire: unknown): Uint8Array => packr.pack(wire);
export const unpack = (bytes: Uint8Array): unknown => packr.unpack(bytes);
