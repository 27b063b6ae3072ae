// The work in hand. An example or a link is only a visitor until it is changed: then it is kept, under its
// own id.
import { computed, signal } from "@preact/signals";
import { start } from "../home";
import type { Draft, Texts } from "../protocol";
import { PREFIX, keys, read, unsaved, write } from "./storage";

/** Links hold this. It and Project are released formats: fields may only be added. */
export interface Shared {
  title: string;
  files: Texts;
  open: string;
  scenario: string | null;
  values: Texts;
  seed: number;
}
export interface Project extends Shared {
  id: string;
  /** When it was last changed, if ever. */
  changed?: number;
  fight?: string | null;
  /** The part of a lesson that it began as. */
  lesson?: [title: string, part: number];
}

export const MANIFEST = "pack.toml";
export const DISK = start.disk ? `disk:${start.disk.place}` : undefined;
export const isRules = (name: string) => name.toLowerCase().endsWith(".rules");
/** Without its lock and the copies of other packs; its main rules first. */
export const ownNames = (files: Texts) =>
  Object.keys(files)
    .filter((name) => !name.startsWith("vendor/") && name !== "pack.lock")
    .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
const rank = (name: string) =>
  !isRules(name) ? 3 : /^tests\b/.test(name) ? 2 : name === "main.rules" ? 0 : 1;

export function visitor(given: Partial<Project> & { title: string; files: Texts }): Project {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  return { id, scenario: null, values: {}, seed: 1, ...given, open: given.open ?? "" };
}

const isTexts = (value: unknown): value is Texts =>
  typeof value === "object" &&
  !!value &&
  !Array.isArray(value) &&
  Object.values(value).every((each) => typeof each === "string");

export function isShared(value: unknown): value is Shared {
  const { title, files, open, scenario, values, seed } = (value ?? {}) as Record<string, unknown>;
  const areTexts = [title, open, scenario ?? ""].every((each) => typeof each === "string");
  return areTexts && isTexts(files) && isTexts(values) && Number.isSafeInteger(seed);
}

const asProject = (value: unknown) => (isShared(value) ? (value as Project) : undefined);
export const stored = (id: unknown) => asProject(read(`project:${String(id)}`));
export const kept = (): Project[] =>
  keys("project:")
    .flatMap((key) => asProject(read(key)) ?? [])
    .filter(({ id }) => !id.startsWith("disk:"))
    .sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));

export function givenProject(): Project | undefined {
  const { disk, given } = start;
  if (disk)
    return { ...visitor({ id: DISK, title: disk.title, files: {}, open: disk.open ?? "" }), ...stored(DISK) };
  return given ? visitor({ title: given.title, files: given.files, open: given.open ?? "" }) : undefined;
}

/** A reload goes on with the tab's own work. A new tab goes on with the last that was done in this home. */
const home = `${location.host}:${DISK ?? start.given?.id ?? ""}`;
function first(): Project {
  const own = asProject(read(`tab:${home}`, "sessionStorage"));
  if (own) return { ...own, ...(own.changed && contents(stored(own.id) ?? own)) };
  const example = start.gallery[0] ?? { title: "New rules", files: { "main.rules": "" } };
  const last = DISK ? undefined : stored(read(`last:${home}`));
  return last ?? givenProject() ?? visitor({ title: example.title, files: example.files });
}

/** What all tabs share. Each has its own file on show, and its own inputs. */
const contents = ({ title, files, fight, lesson, changed }: Project) => ({
  title,
  files,
  fight,
  lesson,
  changed,
});

const current = signal(first());
/** The texts of the folder on disk, which `disk.ts` looks after. */
export const diskFiles = signal<Texts>({});

export const project = computed<Project>(() => {
  const files = current.value.id === DISK ? diskFiles.value : current.value.files;
  const open = Object.hasOwn(files, current.value.open)
    ? current.value.open
    : (ownNames(files)[0] ?? (current.value.open || "main.rules"));
  return { ...current.value, files, open };
});
const files = computed(() => project.value.files);
const onDisk = computed(() => project.value.id === DISK);
const main = computed(() => {
  const { open } = project.value;
  return MANIFEST in files.value ? "." : isRules(open) ? open : (ownNames(files.value)[0] ?? "");
});
export const projectId = computed(() => project.value.id);
export const draft = computed<Draft>(() => ({ files: files.value, main: main.value, onDisk: onDisk.value }));

export function open(opened: Project): void {
  current.value = opened;
  write(`tab:${home}`, opened, "sessionStorage");
  if (opened.changed) write(`last:${home}`, opened.id);
}

/** Changes how the rules are looked at, which makes no visitor stay. */
export function look(change: Partial<Pick<Project, "open" | "scenario" | "values" | "seed">>): void {
  if (current.value.changed) keep(change);
  else open({ ...current.value, ...change });
}

/** Starts from what is stored, in case another tab's change has not been heard of yet. */
export function keep(change: Partial<Project>, texts: Record<string, string | null> = {}): void {
  const { id } = current.value;
  const latest = (!isBehind() && stored(id)) || current.value;
  const next = { ...current.value, ...contents(latest), changed: Date.now(), ...change };
  if (id === DISK) diskFiles.value = withTexts(diskFiles.value, texts);
  else next.files = withTexts(next.files, texts);
  if (JSON.stringify(next.files) === JSON.stringify(current.value.files)) next.files = current.value.files;
  write(`project:${id}`, next);
  open(next);
}

/** The last write failed, so what is stored is older than what is here. */
export const isBehind = () => unsaved.value.includes(`project:${current.value.id}`);

/** Null removes a file. */
export const edit = (name: string, text: string | null) => keep({}, { [name]: text });

export function withTexts(old: Texts, texts: Record<string, string | null>): Texts {
  if (!Object.keys(texts).length) return old;
  const entries = Object.entries({ ...old, ...texts });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
}

export function keepAside(title: string, texts: Texts): void {
  const copy = visitor({ title, files: texts, changed: Date.now() });
  write(`project:${copy.id}`, copy);
}

export function forget(id: string): void {
  write(`project:${id}`, null);
  if (id === current.value.id) open({ ...current.value, changed: undefined });
}

addEventListener("storage", ({ key }) => {
  const theirs = key === `${PREFIX}project:${current.value.id}` && stored(current.value.id);
  if (theirs && !isBehind()) current.value = { ...current.value, ...contents(theirs) };
});
