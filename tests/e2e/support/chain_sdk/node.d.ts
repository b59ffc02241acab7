// What the scripts use of Node.js and of the libraries, whose own types need a newer TypeScript.

interface Codec {
  $type: string;
  fromJSON(fields: unknown): unknown;
  toJSON(message: unknown): unknown;
  encode(message: unknown): {finish(): Uint8Array};
  decode(bytes: Uint8Array): unknown;
}

declare module "readline";
declare module "@cosmjs/tendermint-rpc";
declare const process: {argv: string[]; stdin: unknown};
declare const Buffer: {from(text: string, encoding: "hex"): Uint8Array};
