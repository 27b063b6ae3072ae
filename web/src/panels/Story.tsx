// One run, told line by line.
import { signal } from "@preact/signals";
import { useAnswer } from "../ui/answers";
import { Seed, Situation } from "../ui/controls";
import { Answered, Places, Problems, Switch, Told } from "../ui/parts";
import { scenario, setting } from "../work/checked";
import { look, project } from "../work/project";

const DETAILS = { brief: "Brief", full: "In full", why: "With what did not fire" };
const detail = signal<keyof typeof DETAILS>("full");

export function Story() {
  const answer = useAnswer(
    "panels.story",
    scenario.value && setting.value && { ...setting.value, detail: detail.value },
  );
  return (
    <>
      <Situation>
        <Seed />
        <button onClick={() => look({ seed: project.value.seed + 1 })}>Roll again</button>
      </Situation>
      <Answered answer={answer}>
        {({ trace, results, problems, unfired }) => (
          <>
            <div class="fields">
              <p class="outcome" role="status">
                {Object.entries(results).map(([name, value]) => (
                  <span key={name}>
                    {name}: <b>{value}</b>{" "}
                  </span>
                ))}
              </p>
              <span class="gap" />
              <Switch
                label="Detail"
                options={DETAILS}
                value={detail.value}
                onChange={(value) => (detail.value = value)}
              />
            </div>
            <Problems problems={problems} />
            <p class="note">Choose a line to see the rule behind it.</p>
            <Told trace={trace} />
            {detail.value === "why" && <Places title="Tags that never fired" places={unfired} />}
          </>
        )}
      </Answered>
    </>
  );
}
