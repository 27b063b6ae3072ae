// Long work, on request. It runs in the spare worker, streams what it has, and goes on while other panels are
// open.
import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Ops, Problem } from "../protocol";
import { useAnswer } from "../ui/answers";
import { Seed, Situation, Whole } from "../ui/controls";
import { Field, Notes, Problems, Switch } from "../ui/parts";
import { hasErrors, scenario, setting } from "../work/checked";
import { project, projectId } from "../work/project";
import { problemsOf, spare } from "../workers";
import { Coached, Compared, Priced, Simulated } from "./findings";

const JOBS = { sim: "Simulate", compare: "Compare", coach: "Coach", price: "Price" };
type Job = keyof typeof JOBS;
const ABOUT: Record<Job, string> = {
  sim: "Plays the scenario many times, and sums up its results.",
  compare:
    "Tries each value of an input, such as `armor=0..10` or `tags=none, Rend`. A second line crosses it with another.",
  coach: "Searches for a better way for one fighter to play, and writes it as a tactic.",
  price: "Says what each of these tags, or else each piece of gear, is worth in the game's proving ground.",
};

const job = signal<Job>("sim");
const runs = signal<Record<Job, number>>({ sim: 10_000, compare: 2_000, coach: 500, price: 2_000 });
const typed = signal({ vary: "", cross: "", result: "", who: "", goal: "", tags: "" });

interface Run {
  job: Job;
  project: string;
  asked: string;
  state: "working" | "done" | "stopped";
  found?: Ops[`lab.${Job}`][1];
  problems: Problem[];
}
const run = signal<Run | null>(null);
let asking = new AbortController();

/** A lesson has asked for work, which starts once its rules are checked. */
const due = signal(false);

export function startComparison(vary: string): void {
  due.value = true;
  job.value = "compare";
  typed.value = { ...typed.value, vary, cross: "", result: "" };
}

function stop(): void {
  asking.abort();
  spare.hurry();
  if (run.value?.state === "working") run.value = { ...run.value, state: "stopped" };
}

function begin(given: Ops[`lab.${Job}`][0]): void {
  stop();
  asking = new AbortController();
  const begun: Run = {
    job: job.value,
    project: projectId.value,
    asked: JSON.stringify(setting.value),
    state: "working",
    problems: [],
  };
  run.value = begun;
  spare
    .ask(`lab.${job.value}`, given, {
      signal: asking.signal,
      onPartial: (found) => (run.value = { ...begun, found }),
    })
    .then(
      (found) => (run.value = { ...begun, found, state: "done" }),
      (error: unknown) => (run.value = { ...begun, problems: problemsOf(error), state: "done" }),
    );
}

/** Left empty, it stands for its first suggestion. */
function Typed({
  name,
  label,
  suggested = [],
}: {
  name: keyof typeof typed.value;
  label: string;
  suggested?: string[];
}) {
  return (
    <Field label={label}>
      {(id) => (
        <>
          <input
            id={id}
            class="code"
            list={`${id}-list`}
            placeholder={suggested[0]}
            autocapitalize="off"
            value={typed.value[name]}
            onInput={(event) => (typed.value = { ...typed.value, [name]: event.currentTarget.value })}
          />
          <datalist id={`${id}-list`}>
            {suggested.map((each) => each && <option key={each} value={each} />)}
          </datalist>
        </>
      )}
    </Field>
  );
}

function Form() {
  const [given, chosen] = [setting.value, scenario.value];
  const seats = useAnswer("table.seats", job.value === "coach" && chosen ? given : null);
  const goals = seats.value?.goals ?? {};
  const things = Object.keys(goals);
  const usualGoal = goals[typed.value.who || (things[0] ?? "")] ?? "";
  const isWaiting = job.value === "coach" && seats.state === "working";
  const sweeps = (chosen?.inputs ?? []).flatMap(({ name, sort }) =>
    sort === "text" ? [] : sort === "number" ? `${name}=0..6` : name,
  );
  const isDue = due.value && given?.scenario === project.value.scenario && !hasErrors.value;
  useEffect(() => void (isDue && go()), [isDue]);
  function go(event?: Event) {
    event?.preventDefault();
    due.value = false;
    if (!given) return;
    const { vary, cross, result, who, goal, tags } = typed.value;
    const lines = job.value === "compare" ? [vary || (sweeps[0] ?? ""), cross].filter(Boolean) : [];
    const varied = lines.map((line) => line.split("=")[0]?.trim());
    const values = Object.fromEntries(
      Object.entries(given.values).filter(([name]) => !varied.includes(name)),
    );
    const asked = {
      vary: job.value === "price" && tags ? [tags] : lines,
      result: result || null,
      who: who || (things[0] ?? ""),
      goal: goal || usualGoal,
    };
    begin({ ...given, values, runs: runs.value[job.value], ...asked });
  }
  return (
    <form class="fields" onSubmit={go}>
      {job.value === "compare" && (
        <>
          <Typed name="vary" label="vary" suggested={sweeps} />
          <Typed name="cross" label="and also" suggested={["", ...sweeps]} />
          <Typed name="result" label="result" suggested={chosen?.reports} />
        </>
      )}
      {job.value === "coach" && (
        <>
          <Typed name="who" label="whom" suggested={things} />
          <Typed name="goal" label="goal, if not to win" suggested={[usualGoal]} />
        </>
      )}
      {job.value === "price" && <Typed name="tags" label="tags or gear, if not these rules' own" />}
      <Field label="runs">
        {(id) => (
          <Whole
            id={id}
            min={1}
            value={runs.value[job.value]}
            onChange={(count) => (runs.value = { ...runs.value, [job.value]: count })}
          />
        )}
      </Field>
      <Seed />
      <Problems problems={seats.problems} />
      <button class="main" disabled={hasErrors.value || isWaiting || (!chosen && job.value !== "price")}>
        Start
      </button>
    </form>
  );
}

function Found({ found, state, problems, asked }: Run) {
  const isCurrent = asked === JSON.stringify(setting.value);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => void (state === "working" && box.current?.scrollIntoView({ block: "nearest" })), [state]);
  return (
    <div ref={box} class="found" aria-busy={state === "working"}>
      {state === "working" && (
        <p class="line">
          <progress aria-label="Progress" value={found?.share} /> <button onClick={stop}>Stop</button>
        </p>
      )}
      <div role="status">
        {state === "stopped" && (
          <p class="notice">Stopped early{found ? ": this is what was done by then." : "."}</p>
        )}
        {state === "done" && found && <p class="unseen">Finished.</p>}
        {!isCurrent && <p class="notice">The rules or inputs have changed since this began.</p>}
        <Problems problems={problems} />
      </div>
      {found && "series" in found && <Simulated {...found} />}
      {found && "measure" in found && <Compared {...found} />}
      {found && "grounds" in found && <Priced {...found} />}
      {found && <Notes lines={found.lines} />}
      {found && "tactic" in found && <Coached {...found} isCurrent={isCurrent && state !== "working"} />}
    </div>
  );
}

export function Lab() {
  const shown =
    run.value?.project === projectId.value && (run.value.job === job.value || run.value.state === "working");
  return (
    <>
      <Switch label="Work" options={JOBS} value={job.value} onChange={(value) => (job.value = value)} />
      <Notes lines={[ABOUT[job.value]]} />
      {job.value !== "price" && <Situation />}
      <Form />
      {shown && run.value && <Found {...run.value} />}
    </>
  );
}
