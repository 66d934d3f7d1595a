/** The mock looks only at a qcow2 file's first four bytes. */
export const setUp = ({ tf }) => tf.write("appliance.qcow2", Buffer.from("QFI\xfb a disk", "latin1"));
