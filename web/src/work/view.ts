// What is on show, which each tab remembers for itself.
import { effect, signal, type Signal } from "@preact/signals";
import type { Place, Problem } from "../protocol";
import { live, problemsOf } from "../workers";
import { draft, isRules, keep, look, ownNames, project } from "./project";
import { read, write } from "./storage";

function remembered<T>(key: string, usual: T, area?: "sessionStorage"): Signal<T> {
  const held = signal((read(key, area) as T | null) ?? usual);
  effect(() => void write(key, held.value === usual ? null : held.value, area));
  return held;
}

export type Panel = "odds" | "builder" | "story" | "tests" | "book" | "lab" | "table" | "dice";
export const panel = remembered<Panel>("panel", "odds", "sessionStorage");
/** A phone has room for the rules or for a panel. */
export const showsRules = remembered("rules", false, "sessionStorage");
export const lesson = remembered<string | null>("lesson", null, "sessionStorage");
export const theme = remembered<"light" | "dark" | null>("theme", null);
/** The address of a published workbench, for links that are made in the local one. */
export const site = remembered("site", "");

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const usualTheme = signal(prefersDark.matches);
prefersDark.onchange = () => (usualTheme.value = prefersDark.matches);
export const isDark = () => (theme.value ? theme.value === "dark" : usualTheme.value);
effect(() => void (document.documentElement.dataset.theme = isDark() ? "dark" : "light"));

export function show(next: Panel): void {
  panel.value = next;
  showsRules.value = false;
}

/** What went wrong with something that has no panel of its own. */
export const alerts = signal<Problem[]>([]);
export function attempt(work: Promise<unknown>): void {
  alerts.value = [];
  work.catch((error: unknown) => (alerts.value = problemsOf(error)));
}

/** A file of a pack that the rules use. It can be read, but not changed. */
export const borrowed = signal<{ name: string; text: string } | null>(null);
export const wantedLine = signal<{ line: number; focus: boolean } | null>(null);
/** The rules that tests fired. */
export const firedLines = signal<Place[]>([]);

export const ownName = (file: string | null) => file?.replaceAll("\\", "/") ?? "";

export async function reveal({ file, line }: Place): Promise<void> {
  const name = ownName(file);
  if (Object.hasOwn(project.value.files, name)) {
    borrowed.value = null;
    look({ open: name });
  } else {
    borrowed.value = { name, text: await live.ask("panels.source", { ...draft.value, file: file ?? "" }) };
  }
  showsRules.value = true;
  wantedLine.value = { line: line ?? 1, focus: true };
}

/** Adds a declaration to the rules on show, or else to the first. */
export function append(text: string): void {
  const { files, open } = project.value;
  const name = isRules(open) ? open : (ownNames(files)[0] ?? "");
  const before = `${files[name]?.trimEnd()}\n\n`;
  borrowed.value = null;
  keep({ open: name }, { [name]: before + text });
  wantedLine.value = { line: before.split("\n").length, focus: false };
}
