// The odds of the scenario, with the last version or another option laid over them; and those of bare dice.
import { signal } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import type { Input, Series, Setting } from "../protocol";
import { useAnswer } from "../ui/answers";
import { OddsCharts, type Reading } from "../ui/charts";
import { Control, Situation } from "../ui/controls";
import { Answered, Field, Problems, Switch } from "../ui/parts";
import { scenario, setting } from "../work/checked";
import { project } from "../work/project";

const reading = signal<Reading>("exactly");
const Readings = () => (
  <Switch
    label="Chances"
    options={{ exactly: "Exactly", atLeast: "At least" }}
    value={reading.value}
    onChange={(value) => (reading.value = value)}
  />
);

type Version = Partial<Setting> & { series: Series };
/** The latest odds of a scenario, and the last that differed. They outlive the panel. */
let versions: { of: string; now?: Version; before?: Version } = { of: "" };
const chances = (series?: Series) => JSON.stringify(series?.results.map(({ points }) => points));

/** Says which inputs were different, or their doing would be put down to the rules. */
function labelled({ now, before }: typeof versions, inputs: Input[]): [string, Series] | undefined {
  const then = inputs.flatMap(({ name, usual }) => {
    const [was, is] = [before?.values?.[name] ?? usual, now?.values?.[name] ?? usual];
    return was === is ? [] : `${name} = ${was}`;
  });
  if (then.length && before?.version !== now?.version) then.push("the old rules");
  return before && [then.length ? `Before, with ${then.join(" and ")}` : "Before", before.series];
}

function anotherValue({ sort, options }: Input, value: string): string {
  if (sort === "number") return String(Number(value) + 2);
  return sort === "several" ? "none" : (Object.values(options).find((each) => each !== value) ?? value);
}

function ScenarioOdds({ of }: { of: string }) {
  const [overlay, setOverlay] = useState<{ with: string; value?: string }>({ with: "the last version" });
  const [insists, setInsists] = useState(false);
  if (versions.of !== of) versions = { of };
  // What was once too much to weigh is not tried again at each keystroke.
  const method = useRef<"sampled" | undefined>(undefined);
  const asked = JSON.stringify(setting.value);
  const lastAsked = useRef(asked);
  if (lastAsked.current !== asked && versions.now?.series.method === "sampled") method.current = "sampled";
  lastAsked.current = asked;
  const given = setting.value && { ...setting.value, method: insists ? ("exact" as const) : method.current };
  const answer = useAnswer("panels.odds", given);
  if (answer.value) {
    const isNew = chances(answer.value) !== chances(versions.now?.series);
    versions = {
      of,
      now: { ...answer.asked, series: answer.value },
      before: isNew ? versions.now : versions.before,
    };
  }

  const inputs = scenario.value?.inputs ?? [];
  const varied = inputs.find(({ name }) => name === overlay.with);
  const value = varied && (overlay.value ?? anotherValue(varied, given?.values[varied.name] ?? varied.usual));
  const second = useAnswer(
    "panels.odds",
    given && varied && { ...given, values: { ...given.values, [varied.name]: value ?? "" } },
  );
  let other = overlay.with === "the last version" ? labelled(versions, inputs) : undefined;
  if (varied && second.state === "done" && second.value) other = [`${varied.name} = ${value}`, second.value];
  return (
    <>
      <div class="fields">
        <Field label="compare with">
          {(id) => (
            <select
              id={id}
              value={overlay.with}
              onChange={(event) => setOverlay({ with: event.currentTarget.value })}
            >
              <option>the last version</option>
              {inputs.map(({ name }) => (
                <option key={name} value={name}>
                  other {name}
                </option>
              ))}
              <option value="">nothing</option>
            </select>
          )}
        </Field>
        {varied && (
          <Control
            label={`other ${varied.name}`}
            input={varied}
            value={value ?? ""}
            onChange={(next) => setOverlay({ ...overlay, value: next })}
          />
        )}
        <span class="gap" />
        <Readings />
      </div>
      <Problems problems={second.problems} />
      <Answered answer={answer}>
        {(series) => <OddsCharts series={series} other={other} reading={reading.value} />}
      </Answered>
      {(insists || answer.value?.method === "sampled") && (
        <button onClick={() => setInsists(!insists)}>
          {insists ? "Sample when that is quicker" : "Try for exact odds"}
        </button>
      )}
    </>
  );
}

export function Odds() {
  const of = scenario.value && JSON.stringify([project.value.id, scenario.value.name]);
  return (
    <>
      <Situation />
      {of && <ScenarioOdds key={of} of={of} />}
    </>
  );
}

const typed = signal(["4d6kh3", "3d6"]);

export function Dice() {
  const [first = "", second = ""] = typed.value.map((text) => text.trim());
  const answer = useAnswer("panels.odds", first ? { dice: first, seed: 1 } : null);
  const other = useAnswer("panels.odds", second ? { dice: second, seed: 1 } : null);
  return (
    <>
      <div class="card">
        <div class="fields">
          {["dice", "compare with"].map((label, at) => (
            <Field key={label} label={label}>
              {(id) => (
                <input
                  id={id}
                  class="code"
                  autocapitalize="off"
                  spellcheck={false}
                  value={typed.value[at]}
                  onInput={(event) => (typed.value = typed.value.with(at, event.currentTarget.value))}
                />
              )}
            </Field>
          ))}
          <span class="gap" />
          <Readings />
        </div>
        <p class="note">
          Try <code>2d6 + 3</code>, <code>2d20kh1</code>, <code>3d6!</code> or <code>d20 + 5 &gt;= 15</code>.
        </p>
      </div>
      <Problems problems={other.problems} />
      <Answered answer={answer}>
        {(series) => (
          <OddsCharts
            label={first}
            series={series}
            other={other.state === "done" ? other.value && [second, other.value] : null}
            reading={reading.value}
          />
        )}
      </Answered>
    </>
  );
}
