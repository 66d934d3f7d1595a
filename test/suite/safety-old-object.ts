import { expectNoCrash } from "./recovery";
import { beginWithSamples } from "./safety-samples";

/** The case's object exists, and is about to be replaced. */
export async function withOldObject(typeCase) {
  const subject = await beginWithSamples(typeCase);
  const { tf, address, values, samples, replacements, state, find } = subject;
  // Only a database that is a copy may be replaced by another copy.
  await subject.configure(samples.find((sample) => sample.restore_from)).apply();
  const old = state();
  // Terraform hides the warnings of a replacement that only -replace asks for, so an edit forces it where one can.
  const edit = Object.fromEntries(Object.entries(replacements).slice(0, 1));
  // A case's find may throw once the object's parent is gone.
  const isSound = async (of) =>
    of &&
    (await find(of).then(
      (found) => found && found.status !== "error",
      () => false,
    ));
  return {
    ...subject,
    sample: (index) => ({ ...values, ...edit, ...samples[index], ...typeCase.consent }),
    plan: (wanted) => tf.configure({ [address]: wanted }).run("plan", { refresh: false, replace: [address] }),
    /** Gives the errors too if the apply left neither the old object nor a new one. */
    async apply(plan) {
      const result = await tf.run("apply", { plan });
      expectNoCrash(result);
      const isLost = !(await isSound(old)) && !(await isSound(state()));
      return { ok: result.ok, loss: isLost && result.errors.join(" ").slice(0, 200) };
    },
  };
}
