/** The locale data has names for withdrawn codes too, such as UK, but gives the current code in their place. */
export function checkCountry(region: string): string | undefined {
  const { region: current = region } = new Intl.Locale("en", { region });
  const isKnown = new Intl.DisplayNames("en", { type: "region", fallback: "none" }).of(current) !== undefined;
  if (isKnown && current === region) return undefined;
  return `${JSON.stringify(region)} is not an ISO country code.${isKnown ? ` Write "${current}".` : ""}`;
}
