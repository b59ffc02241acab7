// node client.js URL HEIGHT PATH HEX prints what CosmJS makes of a node's answers.

const {Comet38Client} = require("@cosmjs/tendermint-rpc");

const [url, height, path, data] = process.argv.slice(2);

/**
 * CosmJS would POST, so its calls are turned into the GETs that bidgate sends.
 * @param {{method: string, params: Record<string, string>}} call
 */
async function execute({method, params}) {
  // It has no call for a header alone, but reads one as part of a commit.
  if (method === "commit") {
    const answer = await (await fetch(`${url}/header?height=${params.height}`)).json();
    const {header} = answer.result;
    const commit = {height, round: 0, block_id: header.last_block_id, signatures: []};
    return {...answer, result: {signed_header: {header, commit}, canonical: true}};
  }
  const query = method === "abci_query" ? {path: `"${params.path}"`, data: `0x${params.data}`} :
    params;
  return (await fetch(`${url}/${method}?${new URLSearchParams(query)}`)).json();
}

async function main() {
  const client = Comet38Client.create({execute});
  const read = {
    status: await client.status(),
    results: await client.blockResults(Number(height)),
    header: (await client.commit(Number(height))).header,
    query: await client.abciQuery({path, data: Buffer.from(data, "hex")}),
  };
  console.log(JSON.stringify(read, (_, value) => {
    if (value instanceof Uint8Array) return Array.from(value);
    return typeof value === "bigint" ? String(value) : value;
  }));
}

main();
