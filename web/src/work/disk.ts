// Keeps the page and the folder in step. A file that changed in both places is left alone until someone
// decides.
import { effect, signal } from "@preact/signals";
import type { Problem, Texts } from "../protocol";
import { Queue, problemsOf } from "../workers";
import { DISK, diskFiles, keepAside, withTexts } from "./project";
import { keys, read, write } from "./storage";

const LOOK_MS = 1500;
const PAUSE_MS = 300;
const LOCK_MS = 1000;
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
    syncIn(LOOK_MS);
    if (!problems.length && edited().some((name) => !(name in conflicts.value))) syncIn(PAUSE_MS);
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

type Waiting = Record<string, [was: string | null, text: string]>;
const WAITING = `waiting:${DISK}:`;

/**
 * A page holds a lock for as long as it lives, so what has none was left by a tab that closed or
 * reloaded.
 */
async function adopt(key: string): Promise<void> {
  const taken = () => {
    for (const [name, [was, text]] of Object.entries((read(key) ?? {}) as Waiting)) {
      if (Object.hasOwn(diskFiles.value, name))
        keepAside(`${name} (another tab's version)`, { [name]: text });
      else {
        note(name, was);
        diskFiles.value = { ...diskFiles.value, [name]: text };
      }
    }
    write(key, null);
  };
  await navigator.locks.request(key, { signal: AbortSignal.timeout(LOCK_MS) }, taken).catch(() => {});
}

/** Edits that have not reached the disk wait in the browser, each with the text that it was made to. */
export async function watchDisk(): Promise<void> {
  const own = WAITING + crypto.randomUUID();
  void navigator.locks.request(own, () => new Promise(() => {}));
  effect(() => {
    const waiting = edited().map((name) => [name, [seen.value[name] ?? null, diskFiles.value[name]]]);
    write(own, waiting.length ? Object.fromEntries(waiting) : null);
    if (waiting.length) syncIn(PAUSE_MS);
  });
  await (last = Promise.all(
    keys(WAITING)
      .filter((key) => key !== own)
      .map(adopt),
  ).then(() => {}));
  await sync();
}
