// Small pieces that several panels use. Whatever the rules say is only ever put in as text.
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Located, Place, Problem, Trace } from "../protocol";
import { attempt, ownName, reveal } from "../work/view";
import type { Answer } from "./answers";

const MOST_PROBLEMS = 50;

/** Rondel quotes code between backticks. */
export const Quoted = ({ text }: { text: string }) => (
  <>{text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>
);

export const Notes = ({ lines }: { lines: string[] }) => (
  <>
    {lines.map((line, at) => (
      <p class="note" key={at}>
        <Quoted text={line} />
      </p>
    ))}
  </>
);

/** Values that were typed, and dice, are not in any file. */
const isInFile = ({ file }: Place) => !!file && !/^(--|<)/.test(file);
const spelt = ({ file, line }: Place) => `${ownName(file).split("/").at(-1)}:${line}`;

export const PlaceLink = ({ place }: { place: Place }) =>
  isInFile(place) ? (
    <button class="place" onClick={() => attempt(reveal(place))}>
      {spelt(place)}
    </button>
  ) : null;

export const Problems = ({ problems }: { problems: Problem[] }) =>
  problems.length ? (
    <ul class="problems">
      {problems.slice(0, MOST_PROBLEMS).map((each, at) => (
        <li key={at} class={each.severity}>
          <span class="severity">{each.severity}</span> <Quoted text={`${each.message} ${each.hint ?? ""}`} />{" "}
          <PlaceLink place={each} />
        </li>
      ))}
      {problems.length > MOST_PROBLEMS && <li>and {problems.length - MOST_PROBLEMS} more</li>}
    </ul>
  ) : null;

export const Places = ({ title, places }: { title: string; places: Located[] }) =>
  places.length ? (
    <>
      <h3>{title}</h3>
      <ul class="places">
        {places.map((each, at) => (
          <li key={at}>
            <Quoted text={each.text} /> <PlaceLink place={each} />
          </li>
        ))}
      </ul>
    </>
  ) : null;

/** Each line leads to the rule that it came from. */
export const Told = ({ trace }: { trace: Trace }) => (
  <ol class="trace">
    {trace.lines.map((line, at) => (
      <li key={at} class={line.apart ? "apart" : ""}>
        <button
          style={{ "--level": Math.min(line.level, 12) }}
          disabled={!isInFile(line)}
          title={spelt(line)}
          onClick={() => attempt(reveal(line))}
        >
          {line.words.map(([text, role], part) => (
            <span key={part} class={`told-${role}`}>
              {text}
            </span>
          ))}
        </button>
      </li>
    ))}
    {trace.more > 0 && <li class="note">and {trace.more.toLocaleString("en")} more lines</li>}
  </ol>
);

export const Rows = ({
  label,
  head,
  rows,
}: {
  label: string;
  head: string[];
  rows: ComponentChildren[][];
}) => (
  <div class="wide" tabIndex={0} role="group" aria-label={label}>
    <table>
      <thead>
        <tr>
          {head.map((text, at) => (
            <th scope="col" key={at}>
              {text}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([first, ...rest], at) => (
          <tr key={at}>
            <th scope="row">{first}</th>
            {rest.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

export const Field = ({
  label,
  about,
  children,
}: {
  label: string;
  about?: string;
  children: (id: string) => ComponentChildren;
}) => {
  const id = useId();
  return (
    <div class="field" title={about}>
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
};

export const Check = ({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) => (
  <label class="check">
    <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />{" "}
    {label}
  </label>
);

export function Switch<T extends string>(props: {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <div class="switch" role="group" aria-label={props.label}>
      {(Object.keys(props.options) as T[]).map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === props.value}
          onClick={() => props.onChange(option)}
        >
          {props.options[option]}
        </button>
      ))}
    </div>
  );
}

export const FilePicker = ({
  label,
  accept,
  multiple,
  onPick,
}: {
  label: string;
  accept: string;
  multiple?: boolean;
  onPick: (files: File[]) => void;
}) => (
  <label class="button">
    {label}
    <input
      class="unseen"
      type="file"
      accept={accept}
      multiple={multiple}
      onChange={({ currentTarget }) => {
        onPick([...(currentTarget.files ?? [])]);
        currentTarget.value = "";
      }}
    />
  </label>
);

/** An answer, with a way to stop it while it is being worked out. */
export function Answered<T>({
  answer,
  children,
}: {
  answer: Answer<T>;
  children: (value: T) => ComponentChildren;
}) {
  const { state, value, problems } = answer;
  return (
    <div class={`answer ${state}`} aria-busy={state === "working"}>
      {state === "working" && (
        <p class="activity">
          Working… <button onClick={answer.stop}>Stop</button>
        </p>
      )}
      <div role="status">
        {state === "stopped" && (
          <p class="notice">
            Stopped.{value ? " What is below may be out of date." : ""}{" "}
            <button onClick={answer.again}>Try again</button>
          </p>
        )}
        <Problems problems={problems} />
      </div>
      {value !== undefined && children(value)}
    </div>
  );
}
