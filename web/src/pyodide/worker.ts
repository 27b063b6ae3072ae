// The static site's worker. Its first message is the runtime, and the rest are lines for
// rondel.workbench.worker.
import { loadPyodide, type Lockfile } from "pyodide";
import lock from "pyodide/pyodide-lock.json";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { environment, unpack } from "./python";

/** Python's WebAssembly, a zip of its standard library, and a zip of all the other files. */
export type Runtime = Record<"python" | "standard" | "rondel", ArrayBuffer>;

interface Bridge {
  start(): void;
  receive(line: string, send: (line: string) => void): void;
}

let bridge: Promise<Bridge> | undefined;

async function start({ python, standard, rondel }: Runtime): Promise<Bridge> {
  // Pyodide fetches its two files. They are at hand, and a page that is one file has nowhere to fetch from.
  globalThis.fetch = (address) => {
    const body = (address as URL).href.endsWith(".wasm") ? python : standard;
    return Promise.resolve(new Response(body, { headers: { "Content-Type": "application/wasm" } }));
  };
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: "https://rondel.invalid/",
    lockFileContents: { info: lock.info, packages: {} } as Lockfile,
    env: environment,
  });
  unpack(pyodide, new Uint8Array(rondel));
  const started = pyodide.pyimport("rondel.workbench.worker") as Bridge;
  started.start();
  postMessage(true);
  return started;
}

onmessage = ({ data }: MessageEvent<Runtime | string>) => {
  const done =
    typeof data === "string"
      ? bridge?.then((started) => started.receive(data, (line) => postMessage(line)))
      : (bridge = start(data));
  // Python catches its own errors, so this is the end of Pyodide itself.
  done?.catch(reportError);
};
