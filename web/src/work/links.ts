// A link holds its rules in its fragment, which no server is sent: `#1.`, then JSON, deflated, in base64url.
import { Refusal } from "../workers";
import { isRules, isShared, type Shared } from "./project";

const LONGEST = 500_000;
const MOST_BYTES = 4_000_000;
const MOST_FILES = 1_000;

export const toBase64 = (bytes: Uint8Array) =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
export const fromBase64 = (text: string) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));

const tooLarge = () =>
  Refusal.of(
    `That is too much for a link, which holds ${LONGEST.toLocaleString("en")} characters and 4 MB of rules.`,
    "Share the pack as a zip.",
  );

export async function fragmentFor({ title, files, open, scenario, values, seed }: Shared): Promise<string> {
  const json = new Blob([JSON.stringify({ title, files, open, scenario, values, seed })]);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const text = toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (json.size > MOST_BYTES || text.length > LONGEST || Object.keys(files).length > MOST_FILES)
    throw tooLarge();
  return `#1.${text}`;
}

export async function sharedIn(link: string): Promise<Shared> {
  const [, format, text = ""] = /#(\d+)\.([\w-]*)/.exec(link) ?? [];
  if (format && format !== "1")
    throw Refusal.of("This link was made by a newer Rondel.", "Open it in a newer workbench.");
  if (text.length > LONGEST) throw tooLarge();
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, out) => ((size += chunk.length) > MOST_BYTES ? out.error() : out.enqueue(chunk)),
  });
  let found: unknown;
  try {
    const packed = new Blob([fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
    found = await new Response(
      packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(counter),
    ).json();
  } catch {
    if (size > MOST_BYTES) throw tooLarge();
  }
  if (!isShared(found) || !Object.keys(found.files).some(isRules)) {
    throw Refusal.of(
      "This link is damaged, or was cut short.",
      "Ask for it again, or for the rules as a file.",
    );
  }
  if (Object.keys(found.files).length > MOST_FILES) throw tooLarge();
  // Only these, so that a link cannot pass for work that is kept here.
  const { title, files, open, scenario, values, seed } = found;
  const texts = Object.entries(files).map(([name, each]) => [name, each.replace(/\r\n?/g, "\n")] as const);
  return {
    title: title.slice(0, 200),
    files: Object.fromEntries(texts),
    open,
    scenario: scenario ?? null,
    values,
    seed,
  };
}
