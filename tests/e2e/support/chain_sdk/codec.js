// Answers each line of [verb, message's full name, value] with a line from Akash's own codecs.

const readline = require("readline");

/** @type {Map<string, Codec>} */
const codecs = new Map();
for (const version of ["v1", "v1beta4", "v1beta5"]) {
  const exported = require(`@akashnetwork/chain-sdk/private-types/akash.${version}`);
  for (const codec of Object.values(exported)) codecs.set(codec.$type, codec);
}

/** @type {Record<string, (codec: Codec, value: any) => unknown>} */
const verbs = {
  encode: (codec, fields) => Array.from(codec.encode(codec.fromJSON(fields)).finish()),
  decode: (codec, bytes) => codec.toJSON(codec.decode(Uint8Array.from(bytes))),
};

readline.createInterface({input: process.stdin}).on("line", (/** @type {string} */ line) => {
  const [verb, name, value] = JSON.parse(line);
  try {
    const codec = codecs.get(name);
    if (!codec) throw new Error("there is no such message");
    console.log(JSON.stringify({result: verbs[verb](codec, value)}));
  } catch (error) {
    console.log(JSON.stringify({error: `${name}: ${error}`}));
  }
});
