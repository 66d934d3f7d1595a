import { expect, test } from "vitest";
import { editReplies } from "../../support/managed";
import { PG, withNetwork } from "./set-up";

test("a schedule that cannot be cron fails the plan, with its cause", async () => {
  const { tf, pg } = await withNetwork();
  const mistakes = [
    ["03:00", 'write "0 3 * * *"'],
    ["daily", "Write five fields"],
    ["@dayly", "Write five fields"],
    ["0 3 * *", "Write five fields"],
    ["every day at three in the night", "Write five fields"],
    ["60 3 * * *", 'minute is "60"'],
    ["0 ö * * *", 'hour is "ö"'],
    ["0 24 * * *", 'hour is "24"'],
    ["0 3 0 * *", 'day of the month is "0"'],
    ["0 3 * 13 *", 'month is "13"'],
    ["0 3 * * mon,sunday", 'day of the week is "sunday"'],
    ["0 5-3 * * *", "rising range"],
    ["*/0 * * * *", 'minute is "*/0"'],
    ["0 3 * * *\n", "line break"],
  ];
  for (const [backup_schedule, cause] of mistakes) {
    expect(await tf.configure(pg({ backup_schedule })).fails("plan")).toContain(cause);
  }
});

test("another dialect of cron is only doubted", async () => {
  const { tf, pg } = await withNetwork();
  const warningFor = async (backup_schedule) => (await tf.configure(pg({ backup_schedule })).plan()).text;
  for (const plain of ["0 4 1,15 * *", "30  02 * JAN-jun mon-wed,7"]) expect(await warningFor(plain)).toBe("");
  for (const unusual of ["@daily", "0 */6 * * *", "0 0 4 * * *", "0 4 L * ?", "CRON_TZ=UTC 0 4 * * *"]) {
    expect(await warningFor(unusual)).toContain("five cron fields");
  }
});

test("such a schedule is not sent in an update or a replacement, but one that is stored may stay", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  await mock.forgetRequests();
  const backup_schedule = "03:00";
  expect(await tf.configure(pg({ backup_schedule })).fails("apply")).toContain("not a cron expression");
  expect(await tf.configure(pg({ backup_schedule, version: "17" })).fails("plan")).toContain("not a cron expression");
  tf.configure(pg({ backup_schedule: "@daily", version: "17", allow_data_loss: true }));
  expect(await tf.fails("apply")).toContain("five cron fields");
  expect(await mock.writes()).toEqual([]);

  editReplies(mock, /\/databases\/[^/]+$/, (reply) => ({ ...reply, backupSchedule: backup_schedule }));
  await tf.configure(pg({ backup_schedule })).expectEmptyPlan();
  expect(await tf.fails("plan", { replace: [PG] })).toContain("not a cron expression");
});
