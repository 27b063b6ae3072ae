// The language server, in a worker of its own. It has every file of rules open, so that it sees the pack as
// it is.
import {
  LSPClient,
  LSPPlugin,
  Workspace,
  hoverTooltips,
  serverCompletion,
  type WorkspaceFile,
} from "@codemirror/lsp-client";
import { ChangeSet, Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { effect, signal } from "@preact/signals";
import DOMPurify from "dompurify";
import type { Diagnostic, PublishDiagnosticsParams } from "vscode-languageserver-protocol";
import { openChannel, start } from "../home";
import { draft, isRules, ownNames } from "../work/project";

const RESTART_MS = 3000;
const root = start.root.replace(/\/?$/, "/");
const sameUri = (a: string, b: string) => decodeURIComponent(a) === decodeURIComponent(b);
export const uriOf = (name: string) =>
  root + name.toWellFormed().split("/").map(encodeURIComponent).join("/");

/** The file that an address names, as results would call it. */
export function fileAt(uri: string): string {
  const [whole, top] = [decodeURIComponent(uri), decodeURIComponent(root)];
  const own = whole.slice(top.length);
  return whole.startsWith(top) && own in draft.value.files
    ? own
    : whole.replace(/^file:\/\/(\/(?=\w:))?/, "");
}

class Files extends Workspace {
  files: WorkspaceFile[] = [];
  #views = new Map<string, EditorView>();
  #version = 0;

  syncFiles() {
    const { files } = draft.peek();
    const texts = new Map(
      ownNames(files)
        .filter(isRules)
        .map((name) => [uriOf(name), files[name] ?? ""]),
    );
    for (const { uri } of this.files) if (!texts.has(uri)) this.client.didClose(uri);
    this.files = this.files.filter(({ uri }) => texts.has(uri));
    for (const view of this.#views.values()) LSPPlugin.get(view)?.clear();
    return [...texts].flatMap(([uri, text]) => {
      const file = this.getFile(uri);
      if (file?.doc.toString() === text) return [];
      const fresh = { doc: Text.of(text.split("\n")), version: ++this.#version };
      if (!file) {
        const opened = { uri, languageId: "rondel", ...fresh, getView: () => this.#views.get(uri) ?? null };
        this.files.push(opened);
        this.client.didOpen(opened);
        return [];
      }
      const prevDoc = file.doc;
      const changes = ChangeSet.of({ from: 0, to: prevDoc.length, insert: fresh.doc }, prevDoc.length);
      return [{ file: Object.assign(file, fresh), prevDoc, changes }];
    });
  }

  openFile(uri: string, _language: string, view: EditorView) {
    this.#views.set(uri, view);
  }

  closeFile(uri: string) {
    this.#views.delete(uri);
  }
}

/** Null until the server has started, and while it starts again. */
export const client = signal<LSPClient | null>(null);
/** By file, with the text that they are about. */
export const published = signal<Record<string, { text: string; diagnostics: Diagnostic[] }>>({});

function onDiagnostics(
  { workspace }: LSPClient,
  { uri, version, diagnostics }: PublishDiagnosticsParams,
): boolean {
  const file = workspace.files.find((each) => sameUri(each.uri, uri));
  if (file && file.version === version) {
    published.value = { ...published.value, [file.uri]: { text: file.doc.toString(), diagnostics } };
  }
  return true;
}

export function startServer(): void {
  let hear: (message: string) => void = () => {};
  let stopWatching = () => {};
  const channel = openChannel("worker", {
    onReady() {
      const send = (op: string, given: object) => channel.send(JSON.stringify({ ...given, op }));
      const connected = new LSPClient({
        rootUri: root,
        timeout: 30_000,
        workspace: (made) => new Files(made),
        // A description is a stranger's text: it may be emphasised, but it may not link or load anything.
        sanitizeHTML: (html) =>
          DOMPurify.sanitize(html, {
            ALLOWED_TAGS: "p pre code em strong ul ol li br hr".split(" "),
            ALLOWED_ATTR: [],
          }),
        notificationHandlers: { "textDocument/publishDiagnostics": onDiagnostics },
        extensions: [serverCompletion({ override: true }), hoverTooltips()],
      });
      let told = "";
      stopWatching = effect(() => {
        const { files, onDisk } = draft.value;
        const own = new Set(ownNames(files).filter(isRules));
        const rest = JSON.stringify([
          onDisk,
          Object.entries(files).map(([name, text]) => [name, own.has(name) || text]),
        ]);
        if (rest !== told) send("editor.project", draft.value);
        told = rest;
        client.peek()?.sync();
      });
      connected.connect({
        send: (text) => send("editor.message", { text }),
        subscribe: (handler) => (hear = handler),
        unsubscribe() {},
      });
      connected.initializing.then(
        () => {
          connected.sync();
          client.value = connected;
        },
        () => {},
      );
    },
    onLine(line) {
      const { editor } = JSON.parse(line) as { editor?: string };
      if (editor) hear(editor);
    },
    onDeath() {
      channel.close();
      stopWatching();
      client.value = null;
      setTimeout(startServer, RESTART_MS);
    },
  });
}
