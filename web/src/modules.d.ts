declare module "*.css";

declare module "pyodide/pyodide.asm.mjs" {
  const create: NonNullable<import("pyodide").PyodideConfig["createPyodideModule"]>;
  export default create;
}

declare const Deno: {
  cwd(): string;
  readFileSync(path: string): Uint8Array<ArrayBuffer>;
  writeFileSync(path: string, data: Uint8Array): void;
};
