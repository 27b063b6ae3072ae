const { execFile } = require("node:child_process");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let latest = Promise.resolve();

function program() {
  const setting = vscode.workspace.getConfiguration("rondel").get("path").trim() || "rondel";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
  const named = setting.replace(/^~(?=[/\\])/, () => os.homedir()).replace("${workspaceFolder}", () => folder);
  return /[/\\]/.test(named) ? path.resolve(folder, named) : named;
}

// Windows looks for a program in the working folder first, and that may hold a stranger's pack.
const options = { cwd: os.homedir() };

function runs(command) {
  return new Promise((resolve) => execFile(command, ["--version"], options, (error) => resolve(!error)));
}

async function explainMissing(command) {
  const choice = await vscode.window.showErrorMessage(
    `Rondel cannot run "${command}", so rules are coloured but not checked. ` +
      'Install it with "pipx install ." in a copy of its repository, or set "rondel.path" to where it is.',
    "Set the Path",
    "Try Again",
  );
  if (choice === "Set the Path") await vscode.commands.executeCommand("workbench.action.openSettings", "rondel.path");
  if (choice === "Try Again") await restart();
}

async function stop() {
  if (client?.isRunning()) await client.stop();
  client = undefined;
}

async function start() {
  await stop();
  const command = program();
  if (!(await runs(command))) {
    explainMissing(command);
    return;
  }
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "rondel" }));
  client = new LanguageClient("rondel", "Rondel", { command, args: ["lsp"], options }, { documentSelector });
  await client.start();
}

// One after another, so that a quick change of the setting leaves one server running.
function restart() {
  return (latest = latest.then(start, start));
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("rondel.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("rondel.path") && restart()),
  );
  return restart();
};

exports.deactivate = stop;
