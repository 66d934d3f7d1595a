import type { EventHub } from "./events";
import type { OperationFault } from "./faults";
import { beforeChange } from "./lag";
import type { Operation } from "./operation";
import { newUuid } from "./random";
import { orRefusal, Refusal } from "./refusal";
import type { Tenant } from "./tenant";
import type { Steps, Work } from "./work";

const KEPT_OPERATIONS = 100_000;

interface Run {
  /** The refusal, if the work could not start. */
  steps: Steps | Refusal;
  fault?: OperationFault;
  timers: NodeJS.Timeout[];
  due: boolean;
  landed: boolean;
  /** What the last frame of a create names in place of the object, on every other create. */
  requestId?: string;
  waiters: (() => void)[];
}

function fail(operation: Operation, code: string | undefined, message: string): void {
  const inText = code !== undefined && operation.tenant.settings.errorCodeInText;
  operation.status = "failed";
  operation.error = inText ? `${code}: ${message}` : message;
  operation.errorCode = inText ? undefined : code;
}

function land(run: Run): void {
  const { steps } = run;
  if (run.landed || steps instanceof Refusal) return;
  run.landed = true;
  const outcome = orRefusal(() => steps.land());
  if (outcome instanceof Refusal) run.steps = outcome;
}

function conclude(operation: Operation, run: Run): void {
  const { fault } = run;
  const abandoned = fault?.kind === "failOperation" || (fault?.kind === "cancelOperation" && !fault.afterEffect);
  if (!abandoned) land(run);
  const { steps } = run;
  if (steps instanceof Refusal) {
    fail(operation, steps.code, steps.message);
    return;
  }
  const leaveBehind = fault?.kind === "failOperation" && fault.leaveBehind;
  if (abandoned && !run.landed && !(leaveBehind && operation.action === "create")) steps.undo();
  if (leaveBehind) steps.subject.status = operation.type.errorStatus;

  if (fault?.kind === "failOperation") fail(operation, fault.errorCode, fault.error);
  else if (fault?.kind === "cancelOperation") operation.status = "cancelled";
  else {
    operation.status = "completed";
    operation.result = steps.result?.();
    operation.showsResourceId = fault?.kind !== "omitResourceId";
  }
}

export function createOperations(events: EventHub) {
  const history: Operation[] = [];
  const byId = new Map<string, Operation>();
  const runs = new Map<Operation, Run>();
  let creates = 0;

  function remember(operation: Operation): void {
    byId.set(operation.id, operation);
    if (history.push(operation) < 2 * KEPT_OPERATIONS + runs.size) return;
    const old = history.splice(0, KEPT_OPERATIONS);
    for (const each of old) if (!runs.has(each) && byId.get(each.id) === each) byId.delete(each.id);
    for (const each of old) if (runs.has(each)) history.push(each);
  }

  function advance(operation: Operation, run: Run): void {
    if (!run.due) return;
    beforeChange(operation.tenant);
    if (operation.held) {
      if (run.fault?.kind === "holdOperation" && run.fault.afterEffect) land(run);
      return;
    }
    conclude(operation, run);
    operation.finishedAt = Date.now();
    runs.delete(operation);
    events.announce(operation, run.requestId);
    for (const wake of run.waiters) wake();
  }

  function start(tenant: Tenant, work: Work, steps: Steps | Refusal, fault?: OperationFault): Operation {
    const operation: Operation = {
      id:
        work.operationId ??
        (tenant.settings.oddOperationIds ? `op/${newUuid(tenant.settings)}?#% ` : newUuid(tenant.settings)),
      tenant,
      type: work.type,
      action: work.action,
      status: "pending",
      subjectId: steps instanceof Refusal ? work.target?.id : steps.subject.id,
      showsResourceId: work.target !== undefined,
      held: fault?.kind === "holdOperation",
      acceptedAt: Date.now(),
    };
    const run: Run = { steps, fault, timers: [], due: false, landed: false, waiters: [] };
    remember(operation);
    runs.set(operation, run);

    const requestId = work.target ? undefined : newUuid(tenant.settings);
    if (requestId && creates++ % 2 === 1) run.requestId = requestId;
    events.announce(operation, run.requestId ? undefined : requestId);
    operation.status = "running";

    const time = fault?.kind === "slowOperation" ? fault.ms : tenant.settings.operationTime;
    const becomeDue = () => {
      run.due = true;
      advance(operation, run);
    };
    if (time === 0) becomeDue();
    else {
      if (!(steps instanceof Refusal) && steps.halfway) {
        const passHalfway = () => {
          beforeChange(tenant);
          steps.halfway?.();
        };
        run.timers.push(setTimeout(passHalfway, time / 2));
      }
      run.timers.push(setTimeout(becomeDue, time));
    }
    return operation;
  }

  /** Resolves once the operation has finished, in the way that `ending` says if there is one. */
  async function release(operation: Operation, ending?: OperationFault): Promise<void> {
    const run = runs.get(operation);
    if (!run) return;
    await new Promise<void>((resolve) => {
      run.waiters.push(resolve);
      run.fault = ending ?? run.fault;
      operation.held = false;
      advance(operation, run);
    });
  }

  return {
    history,
    start,
    release,
    find: (id: string) => byId.get(id),
    async settle(): Promise<void> {
      while (runs.size > 0) await Promise.all([...runs.keys()].map((operation) => release(operation)));
    },
    stop(): void {
      for (const run of runs.values()) {
        for (const timer of run.timers) clearTimeout(timer);
        for (const wake of run.waiters) wake();
      }
      runs.clear();
    },
  };
}
