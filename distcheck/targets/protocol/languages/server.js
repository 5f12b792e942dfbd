// The protocol's loop. The library's `seed`, `members` and `functions` go in the middle of the greeting.
console.log("distcheck 2 javascript float64");
for (const name of {packages}) {
  try {
    const { version } = require(require.resolve(`${name}/package.json`, { paths: ["."] }));
    console.log("version", name, version);
  } catch {
    console.error(`node finds no ${name} from the working directory: run \`npm install ${name}\` there`);
    process.exit(1);
  }
}
console.log("version node", process.versions.node);
{definitions}
members().forEach((name) => console.log("has", name));
console.log("ready");

function decode(field) {
  const bytes = Buffer.from(field, "hex");
  return Array.from({ length: bytes.length / 8 }, (_, i) => bytes.readDoubleBE(8 * i));
}

function encode(values) {
  const view = new DataView(new ArrayBuffer(8 * values.length));
  values.forEach((value, i) => view.setFloat64(8 * i, value));
  return Buffer.from(view.buffer).toString("hex");
}

function answer(method, name, a) {
  if (method !== "seed") return functions[`${method} ${name}`](a);
  seed(a[0][0]);
  return [];
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [id, method, name, ...fields] = line.split(" ");
  try {
    process.stdout.write(`${id} ok ${encode(answer(method, name, fields.map(decode)))}\n`);
  } catch (error) {
    process.stdout.write(`${id} error ${String(error).slice(0, 500).replace(/\s+/g, " ")}\n`);
  }
});
