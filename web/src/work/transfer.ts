// Rules on their way in and out: picked files, links and downloads.
import type { Texts } from "../protocol";
import { Refusal, live } from "../workers";
import { fromBase64, sharedIn, toBase64 } from "./links";
import { draft, open, project, visitor } from "./project";

const MOST_FILE_BYTES = 32_000_000;

export async function inBase64(file: File): Promise<string> {
  if (file.size > MOST_FILE_BYTES)
    throw Refusal.of(`${file.name} goes past the limit of 32 MB for one file here.`);
  return toBase64(new Uint8Array(await file.arrayBuffer()));
}

export async function openFiles(picked: File[]): Promise<void> {
  const files: Texts = {};
  for (const file of picked) {
    const texts = await live.ask("files.read", { name: file.name, data: await inBase64(file) });
    const twice = Object.keys(texts).find((name) => Object.hasOwn(files, name));
    if (twice) throw Refusal.of(`Two of those hold a file called ${twice}.`, "Open them one at a time.");
    Object.assign(files, texts);
  }
  if (picked[0]) open(visitor({ title: picked[0].name.replace(/\.\w+$/, ""), files }));
}

export async function openLink(link: string): Promise<void> {
  open(visitor(await sharedIn(link)));
}

export function download(name: string, data: string | Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name.replace(/^.*\//, "") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function downloadZip(): Promise<void> {
  const { title } = project.value;
  download(`${title}.zip`, fromBase64(await live.ask("files.zipped", { ...draft.value, title })));
}
