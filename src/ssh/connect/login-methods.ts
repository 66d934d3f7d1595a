import type { AnyAuthMethod } from "ssh2";
import type { Credentials } from "../settings";
import type { Identities } from "./identities";
import { standIn } from "./key-login";
import type { Identity } from "./private-key";

export function loginMethods({ user: username, password }: Credentials, { own, agent }: Identities): AnyAuthMethod[] {
  const byKey = (identity: Identity): AnyAuthMethod => ({ type: "publickey", username, key: standIn(identity) });
  const byPassword = (password: string): AnyAuthMethod[] => [
    { type: "password", username, password },
    {
      type: "keyboard-interactive",
      username,
      prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
    },
  ];
  const methods = [...own.map(byKey), ...(password === undefined ? [] : byPassword(password)), ...agent.map(byKey)];
  return methods.length > 0 ? methods : [{ type: "none", username }];
}

/** The methods of one login. A server may want several, in an order that it reveals step by step. */
export class MethodQueue {
  readonly #accepted: AnyAuthMethod[] = [];
  #tried: AnyAuthMethod[] = [];
  #wanted: readonly string[] | null = null;

  constructor(private readonly methods: readonly AnyAuthMethod[]) {}

  /** What to offer, given the kinds that the server now takes, and whether it accepted the last offer. */
  next(wanted: readonly string[] | null, lastAccepted: boolean | null): AnyAuthMethod | false {
    this.#wanted = wanted;
    if (lastAccepted) {
      this.#accepted.push(...this.#tried.slice(-1));
      // What was turned down for coming too early gets another turn.
      this.#tried = [];
    }
    const method = this.#candidates().find((method) => !this.#tried.includes(method));
    if (method) this.#tried.push(method);
    return method ?? false;
  }

  /** Whether the server accepted a step, and we have nothing of the kind that it wants next. */
  get incomplete(): boolean {
    return this.#accepted.length > 0 && this.#candidates().length === 0;
  }

  describeRefusal(): string {
    const wanted = this.#wanted?.join(" or ");
    const refused = describe(this.#tried, " or ");
    if (this.#accepted.length > 0) {
      const rest = refused ? `not ${refused}` : `also wants a login by ${wanted}`;
      return `it accepted ${describe(this.#accepted, " and ")}, but ${rest}`;
    }
    if (!refused) return "there is no key or password to offer";
    return `it did not accept ${refused}${this.#candidates().length > 0 ? "" : `, and wants a login by ${wanted}`}`;
  }

  #candidates(): AnyAuthMethod[] {
    return this.methods.filter(
      (method) => !this.#accepted.includes(method) && (this.#wanted?.includes(method.type) ?? true),
    );
  }
}

function describe(methods: readonly AnyAuthMethod[], conjunction: string): string {
  const keys = methods.filter(({ type }) => type === "publickey").length;
  return [
    ...(keys > 0 ? [keys === 1 ? "the key" : `${keys} keys`] : []),
    ...(methods.some(({ type }) => type === "password" || type === "keyboard-interactive") ? ["the password"] : []),
  ].join(conjunction);
}
