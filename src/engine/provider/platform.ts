import { type Api, bindApi, type Connection } from "../../api/api";
import type { Tags } from "../../api/shapes";
import { type Context, Failure, type Service, type Unknown } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { version } from "../../version";
import { defaultTagsOf } from "../tags/default-tags";
import { type PlatformSettings, readOnlyBecause, signInSettings, unknownSettings } from "./settings";

type Caller = Pick<Context<unknown, unknown>, "signal" | "log"> & { warn(summary: string, detail: string): void };

/** What all Frostmoln types share within one run. */
export interface Platform {
  readonly defaultTags: Tags | Unknown;
  readonly strictUserData: boolean;
  readonly strictReplacement: boolean;
  /** The setting that forbids changes, if any. */
  readonly readOnly: string | null;
  /** The sign-in settings that only apply will know. While there are any, the API is out of reach. */
  readonly unknownSettings: readonly string[];
  /** Every resource type, for following `references`. */
  readonly resources: NonNullable<Service<never>["resources"]>;
  /** For `withApi`. Signs in on first use. `secrets` are kept out of whatever the server says to this caller. */
  api(caller: Caller, secrets?: readonly string[]): Promise<Api>;
}

export interface PlatformProvider {
  readonly platform: Platform;
}

/** Makes a value once for each run of each provider configuration. */
export function perRun<T extends object>(make: () => T): (provider: PlatformProvider) => T {
  const values = new WeakMap<Platform, T>();
  return ({ platform }) => {
    const value = values.get(platform) ?? make();
    values.set(platform, value);
    return value;
  };
}

export function refuseIfReadOnly({ platform: { readOnly } }: PlatformProvider, typeName: string): void {
  if (readOnly === null) return;
  throw new Failure(
    "The provider is read-only",
    `${readOnly} is set, so nothing was sent for this ${typeName}. Unset it to make changes.`,
  );
}

export function createPlatform(settings: PlatformSettings, resources: Platform["resources"]): Platform {
  const unknown = unknownSettings(settings);
  const signIn = signInSettings(settings, process.env);
  const readOnly = readOnlyBecause(settings, process.env);
  const notices: string[] = [];
  let connection: Promise<Connection> | undefined;

  async function open({ signal, log }: Caller): Promise<Connection> {
    const { connect } = await import("../../api/connect");
    return connect(signIn, {
      userAgent: `terraform-provider-frostmoln-node/${version}`,
      signal,
      readOnly,
      log: (line) => log("debug", line),
      warn(message) {
        log("warn", message);
        notices.push(message);
      },
    }).catch((error: unknown) => {
      throw new Failure("Cannot sign in to Frostmoln", messageOf(error));
    });
  }

  return {
    defaultTags: defaultTagsOf(settings),
    strictUserData: settings.strict_user_data === true,
    strictReplacement: settings.strict_replacement !== false,
    readOnly,
    resources,
    unknownSettings: unknown,
    async api(caller, secrets = []) {
      if (unknown.length > 0) {
        throw new Failure(
          "The provider's settings are not known yet",
          `${unknown.join(" and ")} will only be known during apply, so the API cannot be asked now. Apply what it depends on first, with -target, or give this block a depends_on.`,
        );
      }
      connection ??= open(caller);
      const opened = await connection;
      for (const notice of notices.splice(0)) caller.warn("The fm CLI's login needs attention", notice);
      return bindApi(opened, { signal: caller.signal, secrets });
    },
  };
}
