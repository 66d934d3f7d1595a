import type { Api } from "../api/api";
import { idKey } from "../api/ids";
import type { ApiObject } from "./object-type";

/** The platform's clock is known to the second, and so are its timestamps. */
const CLOCK_TOLERANCE_MS = 2000;

/** What one run knows about who owns the objects in one place. It is how a create finds its own object again. */
export interface Ledger {
  /** What was there before this run's first create. Null if that could not be read. */
  readonly before: Promise<readonly ApiObject[] | null>;
  readonly openedAt: number;
  /** Made by this run's creates. */
  readonly claimed: Set<string>;
  /** Deleted by this run, so that an object with such an ID is a new one. */
  readonly deleted: Set<string>;
  /** Creates that have no ID, and may yet have made something. */
  readonly open: Set<Attempt>;
}

interface Attempt {
  couldOwn(object: ApiObject): boolean;
  /** Resolves once the platform has said all that it will about this create. */
  readonly answered: Promise<void>;
}

export interface Search {
  /** New since the request, and no other create of this run could have made them. */
  readonly own: readonly ApiObject[];
  /** May be this create's, or somebody else's. */
  readonly doubtful: readonly ApiObject[];
  /** Whether there is an object for this create and for each of its rivals. Until then, more may appear. */
  readonly complete: boolean;
}

export interface Entry {
  /** The matching objects that were there before. */
  readonly older: readonly ApiObject[];
  /** The IDs of matching objects that are known not to be this create's. */
  readonly foreign: Set<string>;
  /** By the platform's clock, nothing that this create made is older. */
  readonly notBefore: number;
  /** Ends the entry, with the ID that the create made or null if it made nothing. */
  close(id: string | null): void;
  /** Says that no ID will come, and what the create could have made all the same. */
  leaveOpen(couldOwn?: (object: ApiObject) => boolean): void;
  search(api: Api): Promise<Search>;
}

export function openLedger(api: Api, list: (api: Api) => Promise<readonly ApiObject[]>): Ledger {
  const before = list(api).catch(() => null);
  return { before, openedAt: performance.now(), claimed: new Set(), deleted: new Set(), open: new Set() };
}

/** Call it just before the request is sent. */
export async function enterCreate(
  ledger: Ledger,
  api: Api,
  list: (api: Api) => Promise<readonly ApiObject[]>,
  matches: (object: ApiObject) => boolean,
): Promise<Entry> {
  const before = await ledger.before;
  const older = (before ?? []).filter((object) => matches(object) && !ledger.deleted.has(idKey(object.id)));
  const foreign = new Set(older.map(({ id }) => idKey(id)));
  const notBefore = api.connection.serverTime() - CLOCK_TOLERANCE_MS;
  // A list taken just now is better proof of what is new than any timestamp.
  const listIsFresh = performance.now() - ledger.openedAt < CLOCK_TOLERANCE_MS;
  const isNew = ({ createdAt }: ApiObject) =>
    before !== null && (listIsFresh || Date.parse(createdAt ?? "") >= notBefore);

  let answer = () => {};
  const attempt = {
    couldOwn: matches,
    answered: new Promise<void>((resolve) => {
      answer = resolve;
    }),
  };
  ledger.open.add(attempt);

  return {
    older,
    foreign,
    notBefore,
    close(id) {
      if (id !== null) ledger.claimed.add(idKey(id));
      ledger.open.delete(attempt);
      answer();
    },
    leaveOpen(couldOwn) {
      if (couldOwn) attempt.couldOwn = (object) => matches(object) && couldOwn(object);
      answer();
    },
    async search(searching) {
      const seen = (await list(searching)).filter((object) => attempt.couldOwn(object));
      const isFree = ({ id }: ApiObject) => !foreign.has(idKey(id)) && !ledger.claimed.has(idKey(id));
      const rivalsFor = (object: ApiObject) =>
        [...ledger.open].filter((other) => other !== attempt && other.couldOwn(object));
      // A twin that is still being waited for will say which object is its own.
      await Promise.all(
        seen
          .filter(isFree)
          .flatMap(rivalsFor)
          .map(({ answered }) => answered),
      );
      for (const object of seen) if (!isFree(object)) foreign.add(idKey(object.id));
      const free = seen.filter(isFree);
      const own = free.filter((object) => isNew(object) && rivalsFor(object).length === 0);
      const complete = free.filter(isNew).length > new Set(free.flatMap(rivalsFor)).size;
      return { own, doubtful: free.filter((object) => !own.includes(object)), complete };
    },
  };
}
