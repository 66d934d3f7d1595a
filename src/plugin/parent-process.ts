import { codeOf } from "../runtime/errors";

/** Gives a function that says whether the process that started this one has ended. */
export function watchParent(own: Pick<NodeJS.Process, "platform" | "ppid" | "kill"> = process): () => boolean {
  const parent = own.ppid;
  // On Unix an orphan gets a new parent at once, while the old ID may live on as a zombie.
  if (own.platform !== "win32") return () => own.ppid !== parent;
  return () => {
    try {
      own.kill(parent, 0);
      return false;
    } catch (error) {
      return codeOf(error) === "ESRCH";
    }
  };
}
