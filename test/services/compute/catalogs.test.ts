import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";
import { editReplies } from "../../support/managed";

const IMAGE = "data.frostmoln_image.it";
const RELEASE = { os_distro: "ubuntu", os_version: "24.04" };
const editImages = (mock, edit) =>
  editReplies(mock, /\/images$/, (reply) => ({ ...reply, images: reply.images.flatMap(edit) }));

test.each(["ubuntu-24.04", "Ubuntu 24.04"])(
  "an image named %s is found by its distribution and version",
  async (name) => {
    const { tf, mock, deploy } = await inProcess();
    await mock.control("POST", "/images", { name: "ours", osDistro: "ubuntu", osVersion: "24.04" });
    editImages(mock, (image) =>
      image.name === "ubuntu-24.04" ? { ...image, name, osDistro: name.slice(0, 6) } : image,
    );
    await deploy({ [IMAGE]: RELEASE });
    expect(tf.attributes(IMAGE)).toMatchObject({ ...RELEASE, name });
  },
);

test("a look-up of an image that is not one clear choice fails", async () => {
  const { tf, mock } = await inProcess();
  editImages(mock, (image) => (image.name === "debian-12" ? [image, { ...image, id: "img_2", name: "slim" }] : image));
  for (const [values, message] of [
    [{ os_distro: "debian", os_version: "12" }, /More than one image.*debian-12.*img_2 {2}slim/s],
    [{ ...RELEASE, os_version: "24.4" }, 'Did you mean "ubuntu 24.04"?'],
    [{ ...RELEASE, os_version: "20.04" }, "No image of ubuntu 20.04 is on offer"],
    [{ os_distro: "ubuntu" }, "os_distro and os_version"],
    [{ ...RELEASE, name: "ubuntu-24.04" }, "os_distro and os_version"],
    [{ name: "ubuntu-24.04", os_version: "24.04" }, "os_distro and os_version"],
  ])
    expect(await tf.configure({ [IMAGE]: values }).fails("plan")).toMatch(message);
});

test.each([
  [21_474_836_480, 21_474_836_480],
  [0, null],
  [undefined, null],
])("a byte size of %s in a catalogue is %s", async (bytes, expected) => {
  const { tf, mock, deploy } = await inProcess();
  editReplies(mock, /\/(images|flavors)$/, ({ images, flavors, ...reply }) => ({
    ...reply,
    images: images?.map((image) => ({ ...image, minDiskBytes: bytes })),
    flavors: flavors?.map((flavor) => ({ ...flavor, diskBytes: bytes })),
  }));
  const lookups = { image: RELEASE, images: {}, flavor: { name: "gp1.small" }, flavors: {}, kubernetes_flavors: {} };
  const address = (name) => `data.frostmoln_${name}.it`;
  await deploy(Object.fromEntries(Object.entries(lookups).map(([name, values]) => [address(name), values])));
  const [image, { images }, flavor, { flavors }, nodes] = Object.keys(lookups).map((name) =>
    tf.attributes(address(name)),
  );
  expect([image, images[0]].map((one) => one.min_disk_bytes)).toEqual([expected, expected]);
  expect([flavor, flavors[0], nodes.flavors[0]].map((one) => one.disk_bytes)).toEqual([expected, expected, expected]);
});
