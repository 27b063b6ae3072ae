// The browser's storage, which may be full, forbidden, or written by another version of this page.
import { signal } from "@preact/signals";

type Area = "localStorage" | "sessionStorage";
export const PREFIX = "rondel:";
/** The keys whose last write failed. */
export const unsaved = signal<string[]>([]);

export function read(key: string, area: Area = "localStorage"): unknown {
  try {
    return JSON.parse(window[area].getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Null removes it. */
export function write(key: string, value: unknown, area: Area = "localStorage"): void {
  const others = unsaved.peek().filter((each) => each !== key);
  try {
    if (value === null) window[area].removeItem(PREFIX + key);
    else window[area].setItem(PREFIX + key, JSON.stringify(value));
    if (others.length < unsaved.peek().length) unsaved.value = others;
  } catch {
    if (area === "localStorage") unsaved.value = [...others, key];
  }
}

export function keys(start: string): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) =>
      key.startsWith(PREFIX + start) ? key.slice(PREFIX.length) : [],
    );
  } catch {
    return [];
  }
}
