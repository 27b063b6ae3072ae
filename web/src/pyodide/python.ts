// What a worker shares with the preparing of an export, so that both see the same Python.
import { unzipSync } from "fflate";
import type { PyodideAPI } from "pyodide";

export const environment = {
  HOME: "/project",
  PYTHONPATH: "/packages",
  PYTHONDONTWRITEBYTECODE: "1",
  PYTHONNODEBUGRANGES: "1",
  RONDEL_CACHE: "/cache",
};

/** Its files are named by their paths from the root. */
export function unpack(pyodide: PyodideAPI, zip: Uint8Array): void {
  const files = pyodide.FS as { mkdirTree(path: string): void; writeFile(...given: unknown[]): void };
  for (const [path, data] of Object.entries(unzipSync(zip))) {
    files.mkdirTree(`/${path.slice(0, path.lastIndexOf("/"))}`);
    files.writeFile(`/${path}`, data, { canOwn: true });
  }
  // Python looked for the folder as it started, and would remember that it was not there.
  pyodide.runPython("import sys; sys.path_importer_cache.pop('/packages', None)");
}
