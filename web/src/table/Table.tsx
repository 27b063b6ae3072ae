// The table. A fight is its save, which is kept with the rules, so it survives a reload and a dead worker.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Draft, Fight, Move, Problem, Question } from "../protocol";
import { Notes, Problems } from "../ui/parts";
import { sound } from "../work/checked";
import { keep, project } from "../work/project";
import { download } from "../work/transfer";
import { live, problemsOf } from "../workers";
import { Lists, Menu, Some } from "./Asking";
import { Map, type Offer } from "./Map";
import { Log, SheetCard } from "./records";
import { Setup } from "./Setup";

/**
 * The spaces of a question; or those of the questions that its moves lead to, by the first move to
 * reach each.
 */
function offersOf(question: Question | null, play: (...moves: Move[]) => void): Offer[] {
  const offers: Record<string, Offer> = {};
  question?.options.forEach(({ space, text }, at) => {
    if (space && question.most === 1)
      offers[space.join()] ??= { space, label: text, isFar: false, go: () => play(["answer", [at]]) };
  });
  question?.reach.forEach(([move, spaces], rank) =>
    spaces.forEach((space, at) => {
      if (!space) return;
      const label = `${question.options[move]?.text} to ${space.join(", ")}`;
      offers[space.join()] ??= {
        space,
        label,
        isFar: rank > 0,
        go: () => play(["answer", [move]], ["answer", [at]]),
      };
    }),
  );
  return Object.values(offers);
}

function Playing({ draft, save }: { draft: Draft; save: string }) {
  const [fight, setFight] = useState<Fight | null>(null);
  const [problems, setProblems] = useState<Problem[]>([]);
  const [target, setTarget] = useState<number | null>(null);
  const asking = useRef<AbortController | null>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const shown = useRef<[Draft, string] | null>(null);
  const [isBusy, setBusy] = useState(true);

  /** Only a move changes what is kept, so rules that are edited and put back lose nothing of the fight. */
  function ask(from: string, moves: Move[]) {
    asking.current?.abort();
    const { signal } = (asking.current = new AbortController());
    setBusy(true);
    live
      .ask("table.play", { ...draft, save: from, moves }, { signal })
      .then((next) => {
        shown.current = [draft, moves.length ? next.save : from];
        setFight(next);
        setProblems([]);
        setTarget(null);
        if (moves.length) keep({ fight: next.save });
        if (moves.length) heading.current?.focus();
      })
      .catch((error: unknown) => setProblems(problemsOf(error)))
      .finally(() => setBusy(false));
  }
  useEffect(
    () => void (shown.current?.[0] === draft && shown.current[1] === save ? null : ask(save, [])),
    [draft, save],
  );
  useEffect(() => () => asking.current?.abort(), []);
  const play = (...moves: Move[]) => void (fight && !isBusy && ask(fight.save, moves));

  const question = fight?.question ?? null;
  const targets = new Set(question?.menu ? question.options.map((option) => option.target) : []);
  function attack(thing: number) {
    const ways = question?.options.flatMap((option, at) => (option.target === thing ? at : [])) ?? [];
    if (ways.length === 1) play(["answer", ways]);
    else setTarget(thing);
  }
  function overrule() {
    const line = prompt("A line for the rules to play, such as: give Prone to Ann");
    if (line) play(["overrule", line]);
  }
  const end = () =>
    (!question && fight ? true : confirm("Leave this fight? Save it first to keep it.")) &&
    keep({ fight: null });
  const offers = offersOf(question, play);
  const usual = question?.default.map((at) => question.options[at]?.text).join(", ") || "none";
  return (
    <div class="playing" aria-busy={isBusy}>
      <div class="fields">
        <p class="outcome">
          <b>{fight?.scenario}</b> {Object.entries(fight?.rows ?? {}).map((row) => ` · ${row.join(" ")}`)}
        </p>
        <span class="gap" />
        <button disabled={!fight?.answers} onClick={() => play(["undo"])}>
          Undo
        </button>
        <button disabled={!question} onClick={overrule}>
          Overrule
        </button>
        <button disabled={!question} onClick={() => play(["auto"])}>
          Play it out
        </button>
        <button onClick={() => download(`${fight?.scenario ?? "fight"}.json`, save)}>Save</button>
        <button onClick={end}>Leave</button>
      </div>
      <div role="alert">
        <Problems problems={[...problems, ...(fight?.problems ?? [])]} />
        {!!fight?.parting.length && <p class="notice">{fight.parting.join(" ")}</p>}
      </div>
      {fight && (
        <div class={`board ${fight.map ? "" : "mapless"}`}>
          {fight.map && (
            <Map
              ground={fight.map}
              offers={offers}
              acting={question?.who ?? null}
              targets={targets}
              onTarget={attack}
            />
          )}
          <div class="card asking">
            <h2 ref={heading} tabIndex={-1} aria-live="polite">
              {question?.text ?? "The fight is over"}
            </h2>
            {question?.hint && <Notes lines={[question.hint]} />}
            {offers.length > 0 && (
              <Notes lines={["Click a tinted space to move, or someone who is ringed to act on them."]} />
            )}
            {question && (
              <div key={`${fight.answers} ${fight.story.length} ${question.text}`}>
                <button class="main" onClick={() => play(["answer", null])}>
                  {{ roll: "Roll for me", draw: "Draw for me" }[question.kind as string] ??
                    `As the tactics would: ${usual}`}
                </button>
                {question.menu ? (
                  <Menu
                    question={question}
                    play={play}
                    saved={{ ...draft, save: fight.save }}
                    target={target}
                    onBack={() => setTarget(null)}
                  />
                ) : question.kind === "choice" ? (
                  <Some question={question} play={play} />
                ) : (
                  <Lists question={question} play={play} />
                )}
              </div>
            )}
            {Object.entries(fight.results ?? {}).map(([name, value]) => (
              <p class="outcome" key={name}>
                {name}: <b>{value}</b>
              </p>
            ))}
          </div>
          <Log fight={fight} draft={draft} play={play} />
          <div class="sheets">{fight.sheets.map(SheetCard)}</div>
        </div>
      )}
    </div>
  );
}

export function Table() {
  const [draft, { fight, id }] = [sound.value?.draft, project.value];
  if (!draft) return null;
  return fight ? <Playing key={id} draft={draft} save={fight} /> : <Setup draft={draft} />;
}
