const assert = require("node:assert");
const Module = require("node:module");
const path = require("node:path");
const test = require("node:test");

/** Starts the extension in a stand-in for VS Code, and gives what it did. */
async function activate(program) {
  const did = { messages: [], started: [] };
  const standIns = {
    vscode: {
      commands: { registerCommand() {} },
      window: { showErrorMessage: async (message) => void did.messages.push(message) },
      workspace: { getConfiguration: () => ({ get: () => program }), onDidChangeConfiguration() {} },
    },
    "vscode-languageclient/node": {
      LanguageClient: function (id, name, { command, args }) {
        this.start = () => did.started.push([command, ...args]);
      },
    },
  };
  const load = Module._load;
  Module._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);
  delete require.cache[require.resolve("../extension")];
  await require("../extension").activate({ subscriptions: [] });
  Module._load = load;
  return did;
}

test("it says what to do when the program is not found", async () => {
  const { messages, started } = await activate(path.join(__dirname, "absent"));
  assert.match(messages[0], /absent.*Install it.*rondel\.path/);
  assert.deepEqual(started, []);
});

test("it starts the server when the program runs", async () => {
  assert.deepEqual(await activate(process.execPath), { messages: [], started: [[process.execPath, "lsp"]] });
});
