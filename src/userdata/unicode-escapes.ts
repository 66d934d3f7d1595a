/** `\uXXXX` for each character, as JSON and double-quoted YAML both read it. */
export const unicodeEscapes = (text: string): string =>
  text.replaceAll(/./gs, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
