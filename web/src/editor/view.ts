// One CodeMirror view, which shows whichever file is open and remembers each one's history.
import { acceptCompletion, closeBrackets, completionKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { indentService, indentUnit } from "@codemirror/language";
import { lintGutter, lintKeymap, openLintPanel, setDiagnostics } from "@codemirror/lint";
import { formatKeymap } from "@codemirror/lsp-client";
import { searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { computed, effect, type ReadonlySignal } from "@preact/signals";
import { edit, isRules, project, projectId } from "../work/project";
import { borrowed, firedLines, isDark, ownName, wantedLine } from "../work/view";
import { colour, colours, diagnose, goToDefinition, marks } from "./features";
import { client, published, uriOf } from "./server";

const COLOUR_MS = 80;
const fromElsewhere = Annotation.define<true>();
const surroundings = new Compartment();
const fired = marks();

const name = computed(() => borrowed.value?.name ?? project.value.open);
const text = computed(() => borrowed.value?.text ?? project.value.files[name.value] ?? "");
const key = computed(() => JSON.stringify([projectId.value, name.value]));

/** A line is pushed in after a colon, and otherwise follows the one above. */
const indenting = indentService.of((context, at) => {
  const above = context.lineAt(at, -1);
  return context.lineIndent(above.from, -1) + (above.text.trimEnd().endsWith(":") ? context.unit : 0);
});

function stateFor(file: string, doc: string, isBorrowed: boolean): EditorState {
  const extensions = [
    [lineNumbers(), lintGutter(), highlightActiveLine(), history(), closeBrackets()],
    [indentUnit.of("    "), indenting, colours.field, fired.field, surroundings.of([])],
    EditorState.readOnly.of(isBorrowed),
    EditorState.languageData.of(() => [
      { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", '"'] } },
    ]),
    EditorView.contentAttributes.of({
      "aria-label": `${file}. Escape and then Tab leaves the editor.`,
      tabindex: "0",
    }),
    keymap.of([
      { key: "Escape", run: (view) => (view.setTabFocusMode(2000), false) },
      { key: "Tab", run: acceptCompletion },
      { key: "F12", run: goToDefinition },
      { key: "Mod-.", run: openLintPanel },
      indentWithTab,
      ...[completionKeymap, formatKeymap, lintKeymap, searchKeymap, historyKeymap, defaultKeymap].flat(),
    ]),
    EditorView.domEventHandlers({
      mousedown: (event, view) =>
        (event.ctrlKey || event.metaKey) && goToDefinition(view, view.posAtCoords(event, false)),
    }),
    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((each) => each.annotation(fromElsewhere)))
        edit(file, state.doc.toString());
    }),
  ];
  return EditorState.create({ doc, extensions });
}

/** Only what differs, so that the cursor stays where it is. */
function difference(old: string, fresh: string) {
  const most = Math.min(old.length, fresh.length);
  let [from, kept] = [0, 0];
  while (from < most && old[from] === fresh[from]) from++;
  while (from + kept < most && old.at(-1 - kept) === fresh.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: fresh.slice(from, fresh.length - kept) };
}

export const view = new EditorView();

const states = new Map<string, EditorState>();
let shown = "";
let timer: number | undefined;

function showFile(): void {
  states.set(shown, view.state);
  view.setState(states.get((shown = key.value)) ?? stateFor(name.value, text.value, !!borrowed.value));
  view.dispatch(setDiagnostics(view.state, []));
}

function showText(): void {
  const old = view.state.doc.toString();
  if (old !== text.value)
    view.dispatch({ changes: difference(old, text.value), annotations: fromElsewhere.of(true) });
}

function surround(): void {
  const served = !borrowed.value && isRules(name.value) && client.value?.plugin(uriOf(name.value), "rondel");
  view.dispatch({ effects: surroundings.reconfigure([served || [], EditorView.darkTheme.of(isDark())]) });
}

function recolour(): void {
  clearTimeout(timer);
  timer = setTimeout(() => void colour(view), COLOUR_MS);
}

const diagnosed = computed(() => published.value[uriOf(name.value)]);

function showDiagnostics(): void {
  if (diagnosed.value?.text === text.value) void diagnose(view, diagnosed.value.diagnostics);
}

function showFired(): void {
  const { doc } = view.state;
  const here = firedLines.value.filter(({ file }) => ownName(file) === name.value);
  const lines = [...new Set(here.map(({ line }) => line ?? 1))].filter((line) => line <= doc.lines);
  fired.set(
    view,
    lines.map((line) => Decoration.line({ class: "fired" }).range(doc.line(line).from)),
  );
}

function showLine(): void {
  const wanted = wantedLine.value;
  if (!wanted) return;
  // On a phone, the editor has yet to be laid out.
  requestAnimationFrame(() => {
    const { from } = view.state.doc.line(Math.min(wanted.line, view.state.doc.lines));
    view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    if (wanted.focus) view.focus();
  });
}

/** In this order, each is done when any of its signals has changed. */
const UPDATES: [() => void, ReadonlySignal<unknown>[]][] = [
  [showFile, [key]],
  [showText, [key, text]],
  [surround, [key, client, computed(isDark)]],
  [recolour, [key, text, client]],
  [showDiagnostics, [key, client, diagnosed]],
  [showFired, [key, firedLines]],
  [showLine, [wantedLine]],
];

export function watchEditor(): void {
  const due = new Set<() => void>();
  effect(() => void (projectId.value && (borrowed.value = null)));
  for (const [update, signals] of UPDATES) {
    for (const signal of signals) {
      signal.subscribe(() => {
        due.add(update);
        // A view cannot be changed while it reports a change, which is when most of these come.
        queueMicrotask(() => UPDATES.forEach(([each]) => due.delete(each) && each()));
      });
    }
  }
}
