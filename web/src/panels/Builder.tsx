// The tag builder. Python makes the lists from the game, writes the text, and tries it.
import { signal } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import type { Built, Pick, Step, Texts } from "../protocol";
import { useAnswer } from "../ui/answers";
import { OddsCharts } from "../ui/charts";
import { Whole } from "../ui/controls";
import { Answered, Check, Field, Problems, Quoted } from "../ui/parts";
import { hasErrors, setting } from "../work/checked";
import { look } from "../work/project";
import { append, show } from "../work/view";

const QUESTIONS = {
  gear: "What carries it?",
  moment: "What does it change?",
  role: "Who has it at that moment?",
  change: "How?",
  condition: "When?",
};

const name = signal("My Tag");
const picked = signal<Texts>({});
const numbers = signal<Record<string, number>>({});

function Picker({ step }: { step: Step }) {
  const groups = new Map<string, Pick[]>();
  for (const pick of step.picks) groups.set(pick.group, [...(groups.get(pick.group) ?? []), pick]);
  const options = (picks: Pick[]) =>
    picks.map(({ code, label }) => (
      <option key={code} value={code}>
        {label.replace("{N}", "…")}
      </option>
    ));
  const chosen =
    step.picks.find(({ code }) => code === picked.value[step.name]) ??
    step.picks.find(({ code }) => code === step.picked);
  function choose(code: string) {
    const { role, ...others } = picked.value;
    // The sensible role depends on the gear and the moment.
    picked.value = {
      ...others,
      ...(role !== undefined && !["gear", "moment"].includes(step.name) && { role }),
      [step.name]: code,
    };
    numbers.value = Object.fromEntries(Object.entries(numbers.value).filter(([key]) => key !== step.name));
  }
  return (
    <Field label={QUESTIONS[step.name]}>
      {(id) => (
        <>
          <div class="line">
            <select id={id} value={chosen?.code} onChange={(event) => choose(event.currentTarget.value)}>
              {[...groups].map(([group, picks]) =>
                group ? (
                  <optgroup key={group} label={group}>
                    {options(picks)}
                  </optgroup>
                ) : (
                  options(picks)
                ),
              )}
            </select>
            {step.number !== null && (
              <Whole
                label={`The number in the ${step.name}`}
                value={numbers.value[step.name] ?? step.number}
                onChange={(number) => (numbers.value = { ...numbers.value, [step.name]: number })}
              />
            )}
          </div>
          {chosen?.about && (
            <p class="note">
              <Quoted text={chosen.about} />
            </p>
          )}
        </>
      )}
    </Field>
  );
}

function add({ text, trial }: Built): void {
  append(text);
  if (trial) {
    look({ scenario: trial.scenario, values: trial.values });
    show("odds");
  }
  name.value = "Another Tag";
}

export function Builder() {
  const [inFight, setInFight] = useState(false);
  const given = setting.value && {
    ...setting.value,
    name: name.value.trim() || "My Tag",
    picked: picked.value,
    numbers: numbers.value,
    inFight,
  };
  const answer = useAnswer("panels.builder", given);
  const built = answer.value;
  // The last odds stay while the next are worked out, so that the page does not jump.
  const tried = useRef<Built | undefined>(undefined);
  if (answer.state === "done") tried.current = built;
  const { trial, title = "", problems = [] } = tried.current ?? {};
  const isSame =
    trial &&
    trial.after.method !== "sampled" &&
    JSON.stringify(trial.after.results) === JSON.stringify(trial.before.results);
  return (
    <>
      {built && (
        <div class="card builder">
          <Field label="What is it called?">
            {(id) => (
              <input
                id={id}
                value={name.value}
                maxLength={60}
                onInput={(event) => (name.value = event.currentTarget.value)}
              />
            )}
          </Field>
          {built.steps.map(
            (step) =>
              (step.name !== "role" || step.picks.length > 1) && <Picker key={step.name} step={step} />,
          )}
          <div class="written">
            <pre aria-label="The tag's text" role="group">
              {built.text}
            </pre>
            <button
              class="main"
              disabled={!!built.faults || hasErrors.value || answer.state === "working"}
              onClick={() => add(built)}
            >
              Add to my rules
            </button>
          </div>
          <Problems problems={built.faults ?? []} />
        </div>
      )}
      <Answered answer={answer}>
        {() => (
          <>
            <Problems problems={problems} />
            {(inFight || (trial && !trial.isGround)) && (
              <Check label="try it in a whole fight" checked={inFight} onChange={setInFight} />
            )}
            {trial && (
              <>
                <p class={isSame ? "notice" : "note"}>
                  {isSame ? "It changes nothing in" : "Tried in"} the scenario <b>{trial.scenario}</b>
                  {trial.isGround ? ", where the tag goes to the bearer." : "."}
                  {isSame &&
                    " That may not come up there, or not bear on what it reports. A whole fight may show more."}
                </p>
                <OddsCharts
                  label={`With ${title.replaceAll("`", "")}`}
                  series={trial.after}
                  other={["Without", trial.before]}
                />
              </>
            )}
          </>
        )}
      </Answered>
    </>
  );
}
