// The sharp side of images.py. Prints the CPU seconds of one conversion, without Node's start.
// Usage: node images_peer.mjs FOLDER_WITH_NODE_MODULES INPUT OUTPUT COPIES
import { createRequire } from "node:module";

const [modules, input, output, copies] = process.argv.slice(2);
const sharp = createRequire(`${modules}/`)("sharp");
sharp.concurrency(1);
sharp.cache(false);

const convert = () =>
  sharp(input)
    .rotate()
    .resize(2048, 2048, { fit: "inside", withoutEnlargement: true })
    .jpeg({ quality: 85, mozjpeg: false, optimiseCoding: false })
    .toFile(output);

await convert();
const before = process.cpuUsage();
for (let copy = 0; copy < Number(copies); copy++) await convert();
const { user, system } = process.cpuUsage(before);
console.log((user + system) / 1e6 / Number(copies));
