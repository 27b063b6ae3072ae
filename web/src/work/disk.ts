// Keeps the page and the folder in step. A file that changed in both places is left alone until someone decides.
import { effect, signal } from "@preact/signals";
import type { Problem, Texts } from "../protocol";
import { Queue, problemsOf } from "../workers";
import { DISK, diskFiles, keepAside, withTexts } from "./project";
import { read, write } from "./storage";

const LOOK_MS = 1500;
const PAUSE_MS = 300;
const disk = new Queue("disk");

/** What each file held when it was last read or written. */
const seen = signal<Texts>({});
/** What the disk holds instead; null if the file has gone. */
export const conflicts = signal<Record<string, string | null>>({});
export const diskProblems = signal<Problem[]>([]);
export const edited = () =>
  Object.keys(diskFiles.value).filter((name) => diskFiles.value[name] !== seen.value[name]);

function note(name: string, text: string | null): void {
  seen.value = withTexts(seen.value, { [name]: text });
}

async function takeIn(): Promise<void> {
  const found = await disk.ask("disk.read", {});
  const clashes: Record<string, string | null> = {};
  for (const name of Object.keys({ ...found, ...seen.value })) {
    const [theirs, mine, was] = [found[name], diskFiles.value[name], seen.value[name]];
    if (theirs === was) continue;
    if (mine === was) diskFiles.value = withTexts(diskFiles.value, { [name]: theirs ?? null });
    if (mine === was || mine === theirs) note(name, theirs ?? null);
    else clashes[name] = theirs ?? null;
  }
  if (JSON.stringify(clashes) !== JSON.stringify(conflicts.value)) conflicts.value = clashes;
}

async function putOut(): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const name of edited().filter((name) => !(name in conflicts.value))) {
    const text = diskFiles.value[name] ?? "";
    try {
      if (await disk.ask("disk.write", { name, text, was: seen.value[name] ?? null })) note(name, text);
    } catch (error) {
      problems.push(...problemsOf(error));
    }
  }
  return problems;
}

let timer: number | undefined;
let last = Promise.resolve();

function sync(): Promise<void> {
  last = last.then(async () => {
    const problems = await takeIn().then(putOut, problemsOf);
    if (problems.length || diskProblems.value.length) diskProblems.value = problems;
    syncIn(edited().length && !problems.length ? PAUSE_MS : LOOK_MS);
  });
  return last;
}

function syncIn(delay: number): void {
  clearTimeout(timer);
  timer = setTimeout(() => void sync(), delay);
}

/** The version that loses is kept in the browser, among the user's work. */
export function settle(name: string, winner: "page" | "disk"): void {
  const theirs = conflicts.value[name] ?? null;
  const [loser, whose] = winner === "page" ? [theirs, "the disk's"] : [diskFiles.value[name], "my"];
  if (typeof loser === "string") keepAside(`${name} (${whose} version)`, { [name]: loser });
  if (winner === "disk") diskFiles.value = withTexts(diskFiles.value, { [name]: theirs });
  note(name, theirs);
  void sync();
}

/** Edits that have not reached the disk wait in the browser, each with the text that it was made to. */
export async function watchDisk(): Promise<void> {
  const key = `waiting:${DISK}`;
  type Waiting = Record<string, [was: string | null, text: string]>;
  const waiting = () => (read(key) ?? {}) as Waiting;
  for (const [name, [was, text]] of Object.entries(waiting())) {
    note(name, was);
    diskFiles.value = { ...diskFiles.value, [name]: text };
  }
  let own = edited();
  effect(() => {
    const others = Object.entries(waiting()).filter(([name]) => !own.includes(name));
    own = edited();
    const mine = own.map((name) => [name, [seen.value[name] ?? null, diskFiles.value[name]]]);
    write(key, Object.fromEntries([...others, ...mine]));
    if (own.length) syncIn(PAUSE_MS);
  });
  await sync();
}
