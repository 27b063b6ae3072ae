// Bundles the page. Node runs this for those who work on it, and Deno as Rondel is installed.
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import process from "node:process";
import * as esbuild from "esbuild";

const outdir = process.argv[2] ?? "../interpreter/rondel/workbench/page";
const { metafile } = await esbuild.build({
  entryPoints: { page: "src/main.tsx", worker: "src/pyodide/worker.ts", prepare: "src/pyodide/prepare.ts" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  external: ["node:*", "ws"],
  metafile: true,
});
copyFileSync("src/index.html", `${outdir}/index.html`);

// The packages that end up in the page ask that their licences go with it.
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const {
    name,
    version,
    license,
    homepage = "",
  } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8"));
  return [`== ${name} ${version} (${license}) ${homepage}`, ...texts].join("\n\n");
});
writeFileSync(`${outdir}/licences.txt`, notices.join("\n\n"));
await esbuild.stop();
