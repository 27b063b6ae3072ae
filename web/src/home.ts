// All that differs between the homes: where files come from, and what a worker is.
import type { Start } from "./protocol";
import type { Runtime } from "./pyodide/worker";

/** A page that is one file holds its assets in elements. */
async function asset(name: string): Promise<Response> {
  const held = document.getElementById(name)?.textContent;
  const response = await fetch(held ? `data:application/octet-stream;base64,${held}` : name);
  if (!response.ok) throw new Error(`${name} could not be fetched (${response.status}).`);
  return new Response(response.body?.pipeThrough(new DecompressionStream("gzip")));
}

export const start = await asset("start.bin").then(
  (response) => response.json() as Promise<Start>,
  (error: unknown) => {
    document.body.textContent = `The workbench could not start. ${String(error)}`;
    throw error;
  },
);

export interface Channel {
  send(line: string): void;
  close(): void;
}
export interface Listener {
  onReady(): void;
  onLine(line: string): void;
  onDeath(): void;
}

/** Lines may be sent once it is ready. After it is closed, nothing more is heard. */
export function openChannel(sort: "worker" | "disk", listener: Listener): Channel {
  return start.local ? openSocket(sort, listener) : openWorker(listener);
}

function openSocket(path: string, listener: Listener): Channel {
  const socket = new WebSocket(`ws://${location.host}${location.pathname}${path}`);
  socket.onopen = () => listener.onReady();
  socket.onmessage = ({ data }: MessageEvent<string>) => listener.onLine(data);
  socket.onclose = () => listener.onDeath();
  return {
    send: (line) => socket.send(line),
    close() {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}

let fetched: Promise<[string, Runtime]> | undefined;

async function fetchRuntime(): Promise<[string, Runtime]> {
  const bytes = async (name: string) => (await asset(`${name}.bin`)).arrayBuffer();
  const [script, python, standard, rondel] = await Promise.all([
    asset("worker.bin").then((response) => response.text()),
    bytes("python"),
    bytes("standard"),
    bytes("rondel"),
  ]);
  // A worker from a data: address starts even in a page opened from disk, and inherits the page's policy.
  return [`data:text/javascript,${encodeURIComponent(script)}`, { python, standard, rondel }];
}

function openWorker(listener: Listener): Channel {
  let worker: Worker | undefined;
  let isOpen = true;
  const die = () => isOpen && listener.onDeath();
  (fetched ??= fetchRuntime()).then(
    ([address, runtime]) => {
      if (!isOpen) return;
      worker = new Worker(address, { type: "module" });
      worker.onerror = die;
      worker.onmessage = ({ data }: MessageEvent<string | true>) => {
        if (isOpen) return data === true ? listener.onReady() : listener.onLine(data);
      };
      worker.postMessage(runtime);
    },
    () => {
      fetched = undefined;
      die();
    },
  );
  return {
    send: (line) => worker?.postMessage(line),
    close() {
      isOpen = false;
      worker?.terminate();
    },
  };
}
