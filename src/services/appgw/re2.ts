import { messageOf } from "../../runtime/errors";

/** Why a pattern does not compile as RE2. The library is large, so it is loaded only here. */
export async function whyNotRe2(pattern: string): Promise<string | undefined> {
  const { RE2JS } = await import("re2js");
  try {
    RE2JS.compile(pattern);
    return undefined;
  } catch (error) {
    const reason = messageOf(error).replace("error parsing regexp: ", "");
    return `It does not compile as RE2, which has no lookahead, lookbehind or back-references: ${reason}.`;
  }
}
