import { gzipSync } from "node:zlib";

export const setUp = ({ tf }) => tf.write("site.tar.gz", gzipSync("a site"));
