// The question that a fight is waiting on, as buttons.
import { useState } from "preact/hooks";
import type { Draft, Item, Move, Question } from "../protocol";
import { useAnswer } from "../ui/answers";
import { Field, Notes, Problems } from "../ui/parts";
import { spare } from "../workers";

const MOST_WEIGHED = 12;
/** Rules can offer more than a page could draw without freezing. */
const MOST_LISTED = 2_000;
const leftOut = (count: number) =>
  count > MOST_LISTED ? [`Only ${MOST_LISTED} of ${count} are listed.`] : [];

interface Props {
  question: Question;
  play: (...moves: Move[]) => void;
}

/**
 * Actions, then their targets, then the details. Clicking someone on the map lists all that can be
 * done to them.
 */
export function Menu({
  question,
  play,
  saved,
  target,
  onBack,
}: Props & { saved: Draft & { save: string }; target: number | null; onBack: () => void }) {
  const [opened, setOpened] = useState<Item[]>([]);
  const [weighs, setWeighs] = useState(false);
  const against = question.options.flatMap((option, at) =>
    option.target === target ? { ...option, options: [at], items: null } : [],
  );
  const items: Item[] = target === null ? (opened.at(-1)?.items ?? question.menu ?? []) : against;
  const attacks = items
    .flatMap(({ items, options }) => (items ? [] : options))
    .filter((at) => question.options[at]?.target !== null);
  const odds = useAnswer(
    "table.weigh",
    weighs && attacks.length ? { ...saved, options: attacks.slice(0, MOST_WEIGHED) } : null,
    spare,
  );
  const refusals = question.refusals.filter((each) => each.target === target && !opened.length);
  return (
    <>
      <div class="options">
        {(target !== null || opened.length > 0) && (
          <button class="quiet" onClick={() => (target === null ? setOpened(opened.slice(0, -1)) : onBack())}>
            ← Back
          </button>
        )}
        {attacks.length > 0 && !weighs && (
          <button class="quiet" onClick={() => setWeighs(true)}>
            Show the odds
          </button>
        )}
        {items.slice(0, MOST_LISTED).map((item, at) => (
          <button
            key={at}
            class={item.options.some((option) => question.default.includes(option)) ? "suggested" : ""}
            onClick={() => (item.items ? setOpened([...opened, item]) : play(["answer", item.options]))}
          >
            {item.text} {item.cost && <small>{item.cost}</small>}
            {!item.items && odds.value?.[item.options[0] ?? -1] && (
              <small class="odds">{odds.value[item.options[0] ?? -1]}</small>
            )}
          </button>
        ))}
      </div>
      {odds.state === "working" && <Notes lines={["Weighing…"]} />}
      <Problems problems={odds.problems} />
      <Notes lines={[...leftOut(items.length), ...refusals.map(({ text }) => text)]} />
    </>
  );
}

/** A list for each die, card or space that is wanted. */
export function Lists({ question, play }: Props) {
  const [picked, setPicked] = useState(() =>
    Array.from({ length: question.most }, (_, at) => (question.kind === "draw" ? at : 0)),
  );
  const what = { roll: "die", draw: "card", space: "space", choice: "option" }[question.kind];
  if (question.most * question.options.length > 10 * MOST_LISTED)
    return <Notes lines={["There are too many to list."]} />;
  return (
    <div class="fields">
      {picked.map((value, place) => (
        <Field key={place} label={picked.length > 1 ? `${what} ${place + 1}` : what}>
          {(id) => (
            <select
              id={id}
              value={value}
              onChange={(event) => setPicked(picked.with(place, Number(event.currentTarget.value)))}
            >
              {question.options.map(({ text }, at) => (
                <option key={at} value={at}>
                  {text}
                </option>
              ))}
            </select>
          )}
        </Field>
      ))}
      <button onClick={() => play(["answer", picked])}>
        {question.kind === "space" ? "Go there" : "Use these"}
      </button>
    </div>
  );
}

/** Some of the options, in the order that they are clicked. */
export function Some({ question, play }: Props) {
  const [picked, setPicked] = useState<number[]>([]);
  const { fewest, most, ordered } = question;
  const toggle = (at: number) =>
    setPicked(picked.includes(at) ? picked.filter((each) => each !== at) : [...picked, at]);
  return (
    <div class="options">
      <Notes lines={leftOut(question.options.length)} />
      {question.options.slice(0, MOST_LISTED).map(({ text }, at) => (
        <button key={at} aria-pressed={picked.includes(at)} onClick={() => toggle(at)}>
          {ordered && picked.includes(at) && `${picked.indexOf(at) + 1}. `}
          {text}
        </button>
      ))}
      <button
        disabled={picked.length < fewest || picked.length > most}
        onClick={() => play(["answer", picked])}
      >
        Done: {picked.length} of {fewest < most ? `up to ${most}` : most}
      </button>
    </div>
  );
}
