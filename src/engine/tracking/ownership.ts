// The one decision whether an object is a create's own. docs/architecture.md has it as a table.

/** Undefined stands for what could not be found out. */
export interface Evidence {
  /** The platform gave its ID in answer to the create. */
  readonly isNamed: boolean;
  /** It was there before the request, or another create of this run has it. */
  readonly wasThere: boolean | undefined;
  /** It was made since the request. */
  readonly isNew: boolean | undefined;
  /** Its arguments, tags and details are those that the create asked for. */
  readonly agrees: boolean | undefined;
  /** Another create could have made it just as well. */
  readonly isContested?: boolean;
}

export function ownership({ isNamed, wasThere, isNew, agrees, isContested }: Evidence): "ours" | "foreign" | "unsure" {
  if (wasThere || agrees === false) return "foreign";
  if (isNamed && isNew === false) return "foreign";
  // A list may lag and a clock may be wrong, so an object that nothing names needs both to show that it is new.
  const isShownNew = isNamed ? isNew || wasThere === false : isNew && wasThere === false;
  return agrees && isShownNew && !isContested ? "ours" : "unsure";
}
