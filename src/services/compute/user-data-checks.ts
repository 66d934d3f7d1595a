import type { Context, PlatformProvider, Report, Schema } from "../../engine";
import type { UserDataOptions } from "../../userdata/check-user-data";

type Text = string | symbol | null;

/** The user data that is known, and the attribute that has it. */
export function documentOf({ user_data, user_data_wo }: { readonly user_data: Text; readonly user_data_wo: Text }) {
  const text = user_data_wo ?? user_data;
  return text && typeof text === "string"
    ? { name: user_data_wo === null ? "user_data" : "user_data_wo", text }
    : undefined;
}

/** For user data that a new machine will get. */
export async function reportUserData(
  config: { readonly user_data: Text; readonly user_data_wo: Text },
  machine: UserDataOptions,
  context: Pick<Context<Schema, PlatformProvider>, "provider"> & Report<unknown>,
): Promise<void> {
  const document = documentOf(config);
  if (!document) return;
  const { checkUserData } = await import("../../userdata/check-user-data");
  for (const { summary, detail, advisory } of checkUserData(document.text, machine)) {
    const report = context.provider.platform.strictUserData && !advisory ? context.error : context.warn;
    report(summary, `${document.name}: ${detail}`);
  }
}
