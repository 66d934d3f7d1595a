import { type ApplyContext, Failure, type Input, type ResourceContext, type State, type Stored } from "../../framework";
import { maybeSecret } from "../../ssh/commands/mask";
import { removeBlock, writeBlock } from "../../ssh/files/block";
import { describeBlock } from "../../ssh/files/block-text";
import { ValidationError } from "../../ssh/files/validate";
import { inlineStep } from "./commands";
import type { BlockSchema } from "./file-block-attributes";
import { whileDeleting } from "./host-path-delete";
import { refusal, writeHostPath } from "./host-path-write";
import { blockOf, type Session } from "./machine";
import { entriesOf } from "./manifest";
import { runSteps } from "./run-steps";
import type { RemoteProvider } from "./settings";

export function writeFileBlock(
  input: Input<BlockSchema>,
  prior: State<BlockSchema> | null,
  context: ApplyContext<BlockSchema, RemoteProvider>,
) {
  const { name, content, comment, comment_end, create_file } = input;
  const block = { name, content, comment, commentEnd: comment_end ?? undefined, createsFile: create_file === true };
  return writeHostPath(input, prior, context, () => ({
    secrets: maybeSecret(content, "(content)"),
    write: async (host, options) => ({ ...(await writeBlock(host, block, options)), computed: {} }),
  }));
}

export function deleteFileBlock(prior: Stored<BlockSchema>, context: ResourceContext<BlockSchema, RemoteProvider>) {
  const { on_change, validate } = prior;
  const { warn } = context;
  const place = { path: prior.path ?? "/", name: prior.name ?? "" };
  const masking = { secrets: maybeSecret(prior.content ?? "", "(content)") };
  const what = describeBlock(place.name, place.path);

  async function runOnChange(session: Session, sudo: boolean) {
    if (!on_change?.length) return;
    try {
      await runSteps(
        session,
        [inlineStep("on_change", on_change)],
        { sudo },
        { ...masking, subject: place.path, warn },
      );
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // A delete sees only the stored commands. If those failed the create, they must not keep corrected ones from running.
      if (prior.revision === null)
        return warn(error.summary, `${error.detail}\n\nIt ran after the removal of ${what}.`);
      const advice =
        "The block was removed. To go on without on_change, remove the resource from state with terraform state rm.";
      throw new Failure(error.summary, `${error.detail}\n\n${advice}`);
    }
  }

  return whileDeleting(prior, context, { what, left: () => [what] }, async (session, manifest, options) => {
    const afterChange = () => runOnChange(session, options.sudo);
    const removal = { ...options, previous: entriesOf(manifest), validate: validate ?? undefined, afterChange };
    await removeBlock(session.host, place, removal).catch((error) => {
      throw error instanceof ValidationError ? refusal(error, blockOf(prior.ssh).host, masking) : error;
    });
  });
}
