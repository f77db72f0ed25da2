// Drives lispy mcp with the TypeScript SDK's client, and prints the key that it earns.
const assert = require("node:assert/strict");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main(command, gate) {
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(new StdioClientTransport({ command, args: ["mcp", "--gate", gate, "--timeout", "2s", "--sessions", "1"], env: process.env }));
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    assert.equal(result.isError ?? false, !result.structuredContent.ok);
    return result.structuredContent;
  };
  try {
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name).sort(), ["check", "doc", "earn", "format", "run", "test", "traceback"]);
    const guide = (await client.readResource({ uri: (await client.listResources()).resources[0].uri })).contents[0].text;
    const tested = await call("test", { source: guide, markdown: true });
    assert.ok(tested.ok && tested.passed > 8 && tested.skipped === 0, JSON.stringify(tested));

    assert.equal((await call("run", { source: '(* n (get d "k"))', inputs: { n: 21, d: { k: 2 } } })).value, 42);
    const failed = await call("run", { source: "(define (f x) (car x)) (f 5)", locals: true });
    assert.deepEqual(failed.error.traceback[0], { function: "f", file: "source.lisp", line: 1, column: 15, locals: [{ name: "x", value: "5" }] });
    assert.equal((await call("traceback", { text: JSON.stringify(failed) })).traceback.length, 2);
    assert.match((await call("check", { source: "(lenght xs)", inputs: ["xs"] })).findings[0].message, /did you mean length/);
    assert.equal((await call("format", { source: "(a   b)" })).text, "(a b)\n");
    assert.equal((await call("doc", { name: "take" })).doc.usage, "(take xs n)");

    await call("run", { source: "(define n 1)", session: "a" });
    assert.equal((await call("run", { source: "(define (f) (+ 1 (f))) (f)", session: "a" })).error.traceback.length, 100);
    assert.equal((await call("run", { source: "n", session: "a" })).value, 1);
    assert.match((await call("run", { source: "n", session: "b" })).error.message, /1 session already/);
    assert.match((await call("run", { source: "n", session: "a", reset: true })).error.message, /unbound/);

    // No call can widen what the flags allow.
    assert.ok(!(await call("run", { source: "(while #t 1)" })).ok);
    assert.match((await call("run", { source: "1", max_steps: 1e12 })).error.message, /there is no argument "max_steps"/);
    assert.equal((await call("run", { source: '(load "main.lisp")' })).error.category, "capability");
    assert.match((await call("earn", { id: "ada", url: gate + "/elsewhere" })).error.message, /only the gate/);

    console.log((await call("earn", { id: "ada" })).key);
  } finally {
    await client.close();
  }
}

main(...process.argv.slice(2)).catch((failure) => {
  console.error(failure);
  process.exitCode = 1;
});
