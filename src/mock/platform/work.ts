import type { Stored } from "./record";
import { conflict } from "./refusal";

/** What an operation needs to know about a type of object. */
export interface ResourceType {
  name: string;
  prefix: string;
  errorStatus: string;
}

/** A slow write, described apart from when and how it ends. */
export interface Work<T extends Stored = Stored> {
  type: ResourceType;
  action: string;
  /** Absent for a create. */
  target?: T;
  operationId?: string;
  /** Throws a Refusal, having changed nothing. */
  start(): Steps<T>;
}

export interface Steps<T extends Stored = Stored> {
  subject: T;
  halfway?(): void;
  /** Throws a Refusal if the world has moved on since the start. */
  land(): void;
  undo(): void;
  /** What the completed operation reports. */
  result?(): object | undefined;
}

interface Creation<T> {
  insert(): T;
  remove(record: T): void;
  readyStatus?: string;
  done?(record: T): void;
}

/** The object is listed from the start, and takes `readyStatus` at the end. */
export function creation<T extends Stored>(
  type: ResourceType,
  { insert, remove, readyStatus, done }: Creation<T>,
): Work<T> {
  return {
    type,
    action: "create",
    start() {
      const subject = insert();
      const initialStatus = subject.status;
      return {
        subject,
        land() {
          if (subject.gone) throw conflict(`the ${type.name} was deleted while it was being created`);
          if (readyStatus && subject.status === initialStatus) subject.status = readyStatus;
          done?.(subject);
        },
        undo() {
          if (!subject.gone) remove(subject);
        },
      };
    },
  };
}

/** The status shown while a change runs: one, or one for each half. */
export type Busy = [string, string?];

interface Change {
  busy?: Busy;
  /** Runs at the start, and again before `apply`. */
  check?(): void;
  apply(): void;
}

export function change<T extends Stored>(
  type: ResourceType,
  action: string,
  target: T,
  { busy, check, apply }: Change,
): Work<T> {
  const undo = () => {
    if (busy?.includes(target.busy)) target.busy = undefined;
  };
  const halfway = () => {
    if (target.busy === busy?.[0]) target.busy = busy?.[1];
  };
  const land = () => {
    undo();
    if (target.gone && action === "delete") return;
    if (target.gone) throw conflict(`the ${type.name} was deleted meanwhile`);
    check?.();
    apply();
  };
  return {
    type,
    action,
    target,
    start() {
      check?.();
      target.busy = busy?.[0] ?? target.busy;
      return { subject: target, halfway: busy?.[1] ? halfway : undefined, land, undo };
    },
  };
}

/** Starts and ends the work in one go. */
export function doAtOnce<T extends Stored>(work: Work<T>): T {
  const steps = work.start();
  steps.land();
  return steps.subject;
}
