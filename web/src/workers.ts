// Queues requests for a worker. A worker holds nothing that matters, so to stop one is to end it.
import { openChannel, start, type Channel } from "./home";
import type { Op, Ops, Problem } from "./protocol";

/**
 * How long work may go on when nobody wants it, or when a check is waiting. A restart costs about
 * as much.
 */
const PATIENCE_MS = 2500;

export class Refusal extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems.map((each) => [each.message, each.hint].filter(Boolean).join(" ")).join("\n"));
  }

  static of(message: string, hint: string | null = null): Refusal {
    return new Refusal([{ code: "page", severity: "error", message, hint, file: null, line: null }]);
  }
}

export const problemsOf = (error: unknown): Problem[] =>
  (error instanceof Refusal ? error : Refusal.of(String(error))).problems;

interface Options<T> {
  /** Once it is aborted, the promise never settles. */
  signal?: AbortSignal;
  onPartial?: (partial: T) => void;
}
interface Job extends Options<never> {
  id: number;
  op: Op;
  line: string;
  deaths: number;
  resolve(result: never): void;
  reject(error: Refusal): void;
}

export class Queue {
  #channel?: Channel;
  #isReady = false;
  #waiting: Job[] = [];
  #running?: Job;
  #isOverdue = false;
  #timer?: number;
  #count = 0;

  constructor(readonly sort: "worker" | "disk" = "worker") {}

  ask<K extends Op>(op: K, given: Ops[K][0], options: Options<Ops[K][1]> = {}): Promise<Ops[K][1]> {
    return new Promise((resolve, reject) => {
      const id = ++this.#count;
      const line = JSON.stringify({ ...given, id, op });
      this.#waiting.push({ ...options, id, op, line, deaths: 0, resolve, reject });
      options.signal?.addEventListener("abort", () => queueMicrotask(() => this.#advance()));
      this.#advance();
    });
  }

  get isIdle(): boolean {
    return !this.#running && !this.#waiting.length;
  }

  /** Ends at once any work that has been aborted. */
  hurry(): void {
    this.#isOverdue = true;
    this.#advance();
  }

  #advance(): void {
    const running = this.#running;
    const isInTheWay =
      running?.op !== "panels.check" && this.#waiting.some(({ op }) => op === "panels.check");
    if (running && this.#isOverdue && (running.signal?.aborted || isInTheWay)) {
      this.#close();
      this.#waiting.push(running);
    }
    this.#waiting = this.#waiting.filter((job) => !job.signal?.aborted);
    if (this.#running || !this.#waiting.length) return;
    if (!this.#channel) this.#open();
    if (!this.#isReady) return;
    this.#running = this.#waiting.shift();
    this.#isOverdue = false;
    this.#timer = setTimeout(() => this.hurry(), PATIENCE_MS);
    this.#channel?.send(this.#running?.line ?? "");
  }

  #open(): void {
    this.#channel = openChannel(this.sort, {
      onReady: () => {
        this.#isReady = true;
        this.#advance();
      },
      onLine: (line) => this.#hear(line),
      onDeath: () => this.#mourn(),
    });
  }

  #close(): void {
    this.#channel?.close();
    clearTimeout(this.#timer);
    this.#channel = this.#running = undefined;
    this.#isReady = false;
  }

  #hear(line: string): void {
    const answer = JSON.parse(line) as { id: number; partial: never; result: never; problems?: Problem[] };
    const job = this.#running;
    if (job?.id !== answer.id) return;
    const isWanted = !job.signal?.aborted;
    if (answer.partial !== undefined) return isWanted ? job.onPartial?.(answer.partial) : undefined;
    clearTimeout(this.#timer);
    this.#running = undefined;
    if (isWanted && answer.problems) job.reject(new Refusal(answer.problems));
    else if (isWanted) job.resolve(answer.result);
    this.#advance();
  }

  /** The job in hand gets one more try, since it may be what killed the worker. */
  #mourn(): void {
    const job = this.#running ?? this.#waiting.shift();
    const hadStarted = this.#isReady;
    this.#close();
    if (job && !job.deaths++) this.#waiting.unshift(job);
    else if (!job?.signal?.aborted) job?.reject(hadStarted ? tooMuch() : unreachable());
    this.#advance();
  }
}

const tooMuch = () =>
  Refusal.of(
    "This stopped Rondel twice, perhaps for lack of memory.",
    "Your rules are safe. Try something smaller.",
  );

const unreachable = () =>
  start.local
    ? Refusal.of(
        "The workbench is no longer running.",
        `Start it again with \`--port ${location.port}\`, and open the address that it prints: your edits are waiting in this browser. Or download the file, under Share.`,
      )
    : Refusal.of("Python could not start in this browser.", "Check the connection, or try a newer browser.");

/** For what follows the text as it is typed. */
export const live = new Queue();
/** For long work, which so never holds up the rest. */
export const spare = new Queue();
