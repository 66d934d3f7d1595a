/** Padded, in the standard alphabet, with no whitespace. Node's decoder accepts anything. */
export const isStandardBase64 = (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
