// Asks a worker again whenever the question changes, and keeps the last answer on show meanwhile.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Op, Ops, Problem } from "../protocol";
import { live, problemsOf, type Queue } from "../workers";

export interface Answer<T, Q = unknown> {
  value?: T;
  /** What that value is the answer to. */
  asked?: Q;
  problems: Problem[];
  state: "idle" | "working" | "done" | "stopped";
  stop: () => void;
  again: () => void;
}

/** With nothing `given`, nothing is asked. */
export function useAnswer<K extends Op>(
  op: K,
  given: Ops[K][0] | null | undefined,
  queue: Queue = live,
): Answer<Ops[K][1], Ops[K][0]> {
  type Held = Omit<Answer<Ops[K][1], Ops[K][0]>, "stop" | "again">;
  const [held, hold] = useState<Held>({ problems: [], state: given ? "working" : "idle" });
  const [tries, setTries] = useState(0);
  const asking = useRef<AbortController | null>(null);

  useEffect(() => {
    if (!given) return hold({ problems: [], state: "idle" });
    const { signal } = (asking.current = new AbortController());
    hold((old) => ({ ...old, state: "working" }));
    queue
      .ask(op, given, {
        signal,
        onPartial: (value) => hold({ value, asked: given, problems: [], state: "working" }),
      })
      .then(
        (value) => hold({ value, asked: given, problems: [], state: "done" }),
        (error: unknown) => hold({ problems: problemsOf(error), state: "done" }),
      );
    return () => asking.current?.abort();
  }, [op, JSON.stringify(given), tries]);

  function stop() {
    asking.current?.abort();
    queue.hurry();
    hold((old) => ({ ...old, state: "stopped" }));
  }
  return { ...held, stop, again: () => setTries(tries + 1) };
}
