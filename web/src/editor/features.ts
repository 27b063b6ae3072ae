// What CodeMirror's client for language servers lacks: colours, quick fixes, and definitions in other packs.
import { setDiagnostics, type Action } from "@codemirror/lint";
import { LSPPlugin } from "@codemirror/lsp-client";
import { StateEffect, StateField, type Range as Marked } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { h, render } from "preact";
import type * as lsp from "vscode-languageserver-protocol";
import { Quoted } from "../ui/parts";
import { attempt, reveal } from "../work/view";
import { fileAt } from "./server";

/** Decorations that follow the text through edits, until they are set again. */
export function marks() {
  const effect = StateEffect.define<Marked<Decoration>[]>();
  const field = StateField.define({
    create: () => Decoration.none,
    update(old, { effects, changes }) {
      const fresh = effects.find((each) => each.is(effect));
      return fresh ? Decoration.set(fresh.value, true) : old.map(changes);
    },
    provide: (self) => EditorView.decorations.from(self),
  });
  return {
    field,
    set: (view: EditorView, ranges: Marked<Decoration>[]) => view.dispatch({ effects: effect.of(ranges) }),
  };
}

export const colours = marks();

/** Gives nothing if the server fails, or if the text has changed meanwhile. */
async function request<T>(view: EditorView, method: string, given: object = {}): Promise<T | undefined> {
  const [plugin, doc] = [LSPPlugin.get(view), view.state.doc];
  const asked = plugin?.client.request<object, T>(method, { textDocument: { uri: plugin.uri }, ...given });
  const answer = await asked?.catch(() => undefined);
  return view.state.doc === doc ? answer : undefined;
}

export async function colour(view: EditorView): Promise<void> {
  const tokens = await request<lsp.SemanticTokens>(view, "textDocument/semanticTokens/full");
  const plugin = LSPPlugin.get(view);
  if (!tokens || !plugin) return;
  const types = plugin.client.serverCapabilities?.semanticTokensProvider?.legend.tokenTypes ?? [];
  const ranges = [];
  for (let at = 0, line = 0, character = 0; at < tokens.data.length; at += 5) {
    const [down = 0, across = 0, length = 0, type = 0] = tokens.data.slice(at, at + 4);
    line += down;
    character = down ? across : character + across;
    const from = plugin.fromPosition({ line, character });
    if (length > 0)
      ranges.push(Decoration.mark({ class: `token-${types[type]}` }).range(from, from + length));
  }
  colours.set(view, ranges);
}

function quoted(text: string): HTMLElement {
  const holder = document.createElement("span");
  render(h(Quoted, { text }), holder);
  return holder;
}

/** Marks them at once, and again when their fixes are known. */
export async function diagnose(view: EditorView, diagnostics: lsp.Diagnostic[]): Promise<void> {
  const plugin = LSPPlugin.get(view);
  if (!plugin) return;
  const span = ({ start, end }: lsp.Range) => ({
    from: plugin.fromPosition(start),
    to: plugin.fromPosition(end),
  });
  const actions = (diagnostic: lsp.Diagnostic, fixes: lsp.CodeAction[]): Action[] =>
    fixes
      .filter((fix) => JSON.stringify(fix.diagnostics?.[0]) === JSON.stringify(diagnostic))
      .map(({ title, edit }) => ({
        name: title.replaceAll("`", ""),
        // A fix replaces just what its diagnostic marks, wherever that is by now.
        apply: (target, from, to) =>
          target.dispatch({
            changes: { from, to, insert: Object.values(edit?.changes ?? {})[0]?.[0]?.newText },
          }),
      }));
  const mark = (fixes: lsp.CodeAction[]) => {
    const marked = diagnostics
      .map((each) => ({
        ...span(each.range),
        severity: (["error", "warning"] as const)[(each.severity ?? 1) - 1] ?? ("info" as const),
        message: typeof each.message === "string" ? each.message : each.message.value,
        actions: actions(each, fixes),
      }))
      .map((each) => ({ ...each, renderMessage: () => quoted(each.message) }));
    view.dispatch(setDiagnostics(view.state, marked));
  };
  mark([]);
  if (!diagnostics.length) return;
  const range = { start: plugin.toPosition(0), end: plugin.toPosition(view.state.doc.length) };
  const fixes = await request<lsp.CodeAction[]>(view, "textDocument/codeAction", {
    range,
    context: { diagnostics: [] },
  });
  if (fixes?.length) mark(fixes);
}

export function goToDefinition(view: EditorView, at = view.state.selection.main.head): boolean {
  const position = LSPPlugin.get(view)?.toPosition(at);
  const going = request<lsp.Location[]>(view, "textDocument/definition", { position }).then(
    ([place] = []) => place && reveal({ file: fileAt(place.uri), line: place.range.start.line + 1 }),
  );
  attempt(going);
  return true;
}
