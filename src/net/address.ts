export interface Address {
  /** An IPv6 address has no brackets here. */
  readonly host: string;
  readonly port: number;
}

export const formatAddress = ({ host, port }: Address) => `${host.includes(":") ? `[${host}]` : host}:${port}`;

/** A failure that trying again will not cure. Its message ends with the next step. */
export class SettingError extends Error {}
