// Colours text with the tokenizer that VS Code uses. Run by itself, it reads rules and prints JSON.
const fs = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async () => require("../rondel.tmLanguage.json"),
});

/** For each line, its pieces as [text, innermost scope]. */
async function tokenize(text) {
  const grammar = await registry.loadGrammar("source.rondel");
  let stack = textmate.INITIAL;
  return text.split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)]);
  });
}

module.exports = { tokenize };
if (require.main === module) tokenize(fs.readFileSync(0, "utf8")).then((lines) => console.log(JSON.stringify(lines)));
