// Controls made from a scenario's inputs. Each gives its value as it would be written in rules.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Input } from "../protocol";
import { scenario, setting, sound } from "../work/checked";
import { look, project } from "../work/project";
import { show } from "../work/view";
import { Field, Notes, Quoted } from "./parts";

/** The parts of a list, between the commas that are outside brackets and quotes. */
function entries(list: string): string[] {
  const parts =
    list.replace(/^\[(.*)\]$/, "$1").match(/(?:`[^`]*`|"[^"]*"|\([^)]*\)|\[[^\]]*\]|[^,])+/g) ?? [];
  return parts.map((part) => part.trim()).filter((part) => part && part !== "none");
}

interface Props {
  input: Input;
  value: string;
  onChange: (value: string) => void;
}

function Several({ id, input, value, onChange }: Props & { id: string }) {
  const chosen = entries(value);
  const set = (next: string[]) => onChange(next.filter(Boolean).join(", ") || "none");
  return (
    <div class="chips">
      {chosen.map((entry, at) => (
        <span class="chip" key={`${at} ${entry}`}>
          <input
            aria-label={`${input.name}, entry ${at + 1}`}
            defaultValue={entry}
            style={{ width: `${entry.length + 1.5}ch` }}
            onChange={(event) => set(chosen.with(at, event.currentTarget.value.trim()))}
          />
          <button aria-label={`Remove ${entry}`} onClick={() => set(chosen.toSpliced(at, 1))}>
            ×
          </button>
        </span>
      ))}
      <select id={id} value="" onChange={(event) => set([...chosen, event.currentTarget.value])}>
        <option value="">Add…</option>
        {Object.entries(input.options).map(([label, spelling]) => (
          <option key={label} value={spelling}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Control({ label, ...props }: Props & { label?: string }) {
  const { input, value, onChange } = props;
  const options = Object.entries(input.options);
  if (!options.some(([, spelling]) => spelling === value)) options.unshift([value, value]);
  const control = (id: string) => {
    switch (input.sort) {
      case "several":
        return <Several id={id} {...props} />;
      case "number":
        return <Whole id={id} value={value} onChange={(number) => onChange(String(number))} />;
      case "flag":
        return (
          <input
            id={id}
            type="checkbox"
            checked={value === "true"}
            onChange={(event) => onChange(String(event.currentTarget.checked))}
          />
        );
      case "one":
        return (
          <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
            {options.map(([text, spelling]) => (
              <option key={spelling} value={spelling}>
                {text}
              </option>
            ))}
          </select>
        );
      case "text":
        return (
          <input
            id={id}
            key={value}
            defaultValue={value}
            onChange={(event) => onChange(event.currentTarget.value)}
          />
        );
    }
  };
  return (
    <Field label={label ?? input.name.replaceAll("_", " ")} about={input.about}>
      {control}
    </Field>
  );
}

/** While it holds anything but a whole number, the last one stands, and it is marked as invalid. */
export function Whole(props: {
  id?: string;
  label?: string;
  value: string | number;
  min?: number;
  onChange: (value: number) => void;
}) {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (field.current && field.current.valueAsNumber !== Number(props.value))
      field.current.value = String(props.value);
  }, [props.value]);
  return (
    <input
      ref={field}
      id={props.id}
      aria-label={props.label}
      type="number"
      required
      min={props.min ?? -1e15}
      max={1e15}
      onInput={({ currentTarget }) =>
        currentTarget.validity.valid && props.onChange(currentTarget.valueAsNumber)
      }
    />
  );
}

export const Seed = () => (
  <Field label="seed" about="The same seed gives the same dice.">
    {(id) => <Whole id={id} value={project.value.seed} onChange={(seed) => look({ seed })} />}
  </Field>
);

/** The scenario and its inputs, which the odds, the story, the lab and the table all share. */
export function Situation({ children }: { children?: ComponentChildren }) {
  const [offered, chosen, values] = [
    sound.value?.scenarios ?? [],
    scenario.value,
    setting.value?.values ?? {},
  ];
  return (
    <div class="card">
      <div class="fields">
        {offered.length > 0 && (
          <Field label="scenario">
            {(id) => (
              <select
                id={id}
                value={chosen?.name ?? ""}
                onChange={(event) => look({ scenario: event.currentTarget.value, values: {} })}
              >
                {!chosen && <option value="">Choose…</option>}
                {offered.map(({ name, is_own }) => (
                  <option key={name} value={name}>
                    {is_own ? name : `${name} (the game's)`}
                  </option>
                ))}
              </select>
            )}
          </Field>
        )}
        {chosen?.inputs.map((input) => (
          <Control
            key={input.name}
            input={input}
            value={values[input.name] ?? input.usual}
            onChange={(value) => look({ values: { ...values, [input.name]: value } })}
          />
        ))}
        {chosen && children}
        {Object.keys(values).length > 0 && (
          <button class="quiet" onClick={() => look({ values: {} })}>
            Reset
          </button>
        )}
      </div>
      {chosen?.about && <Notes lines={[chosen.about]} />}
      {!chosen && (
        <p class="note">
          <Quoted text="These rules have no `scenario` yet, which is what sets up a situation to play. " />
          <button class="place" onClick={() => show("builder")}>
            The builder
          </button>{" "}
          can try a tag without one.
        </p>
      )}
    </div>
  );
}
