import { path } from "../../api/endpoint";
import type { TypeName } from "../../engine";

/** The two kinds of database, which share one collection. */
export interface Software {
  /** As the API has it. */
  readonly type: string;
  readonly title: string;
  /** How its resource types begin. */
  readonly prefix: TypeName;
}

export const POSTGRES: Software = { type: "postgresql", title: "PostgreSQL", prefix: "frostmoln_postgres" };
export const MYSQL: Software = { type: "mysql", title: "MySQL", prefix: "frostmoln_mysql" };
export const ALL_SOFTWARE = [POSTGRES, MYSQL];

export const databasePath = (id: string | null) => path`/databases/${id}`;
