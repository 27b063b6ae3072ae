// Deno runs this at an export, in a folder that holds Pyodide and a zip of the packages.
import { environment, unpack } from "./python";

const indexURL = `${Deno.cwd()}/pyodide/`;
const script = new URL("pyodide/pyodide.mjs", import.meta.url).href;
const { loadPyodide } = (await import(script)) as typeof import("pyodide");
const pyodide = await loadPyodide({ indexURL, env: environment });
unpack(pyodide, Deno.readFileSync("packages.zip"));
const { prepare } = pyodide.pyimport("rondel.workbench.preparing") as { prepare: () => void };
prepare();
const files = pyodide.FS as { readFile(path: string): Uint8Array };
for (const name of ["standard.zip", "rondel.zip"]) Deno.writeFileSync(name, files.readFile(`/tmp/${name}`));
