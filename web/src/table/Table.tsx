// The table. A fight is its save, which is kept with the rules, so it survives a reload and a dead worker.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Draft, Fight, Move, Ops, Problem, Question, Sheet } from "../protocol";
import { useAnswer } from "../ui/answers";
import { Seed, Situation } from "../ui/controls";
import { Answered, Check, Field, FilePicker, Notes, Problems, Told } from "../ui/parts";
import { scenario, setting, sound } from "../work/checked";
import { keep, project, projectId } from "../work/project";
import { download, inBase64 } from "../work/transfer";
import { attempt } from "../work/view";
import { live, problemsOf } from "../workers";
import { Lists, Menu, Some } from "./Asking";
import { Map, type Offer } from "./Map";

const MOST_LINES = 300;

async function begin(given: Ops["table.play"][0]): Promise<void> {
  const id = projectId.value;
  const { save } = await live.ask("table.play", given);
  if (id === projectId.value) keep({ fight: save });
}

async function resume(file: File, draft: Draft): Promise<void> {
  const data = await inBase64(file);
  keep({ fight: await live.ask("table.read", { ...draft, name: file.name, data }) });
}

function Setup({ draft }: { draft: Draft }) {
  const given = scenario.value && setting.value;
  const seats = useAnswer("table.seats", given);
  const [side, setSide] = useState<string | null>(null);
  const [ownDice, setOwnDice] = useState(false);
  const sides = seats.value?.sides ?? [];
  const player = side === "" || sides.includes(side ?? "") ? side : sides[0];
  return (
    <>
      <Notes
        lines={["Play a scenario yourself, against its tactics. The skirmishes under Open have maps."]}
      />
      <Situation />
      <div class="fields">
        {given && (
          <>
            <Field label="play as">
              {(id) => (
                <select id={id} value={player ?? ""} onChange={(event) => setSide(event.currentTarget.value)}>
                  {sides.map((name) => (
                    <option key={name}>{name}</option>
                  ))}
                  <option value="">everyone</option>
                </select>
              )}
            </Field>
            <Seed />
            <Check label="I roll real dice" checked={ownDice} onChange={setOwnDice} />
            <button
              class="main"
              disabled={seats.state !== "done"}
              onClick={() => attempt(begin({ ...given, players: player ? [player] : [], ownDice }))}
            >
              Start the fight
            </button>
          </>
        )}
        <FilePicker
          label="Open a saved fight"
          accept=".json"
          onPick={([file]) => file && attempt(resume(file, draft))}
        />
      </div>
      <Answered answer={seats}>{() => null}</Answered>
    </>
  );
}

/** The spaces of a question; or those of the questions that its moves lead to, by the first move to reach each. */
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

const SheetCard = ({ thing, side, is_yours, is_out, rows, tags }: Sheet) => (
  <section key={thing.id} class={`card sheet ${is_out ? "out" : is_yours ? "yours" : "theirs"}`}>
    <h3>
      {thing.name} <small>{[side, is_out && "out"].filter(Boolean).join(", ")}</small>
    </h3>
    <dl>
      {Object.entries(tags.length ? { ...rows, Tags: tags.join(", ") } : rows).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  </section>
);

function Log({ fight, draft, play }: { fight: Fight; draft: Draft; play: (...moves: Move[]) => void }) {
  const [line, setLine] = useState<number | null>(null);
  const isOpen = line !== null && line < fight.story.length;
  const why = useAnswer("table.explain", isOpen ? { ...draft, save: fight.save, line } : null);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [fight.save]);
  return (
    <div class="log" ref={box} role="log" aria-label="The story so far">
      {[...fight.story.entries()].slice(-MOST_LINES).map(([at, { kind, text, tags }]) => (
        <div key={at} class={kind}>
          <button aria-expanded={at === line} onClick={() => setLine(at === line ? null : at)}>
            {text} {tags.length > 0 && <small>{tags.join(", ")}</small>}
          </button>
          {at === line && why.state === "done" && why.value && <Told trace={why.value} />}
          {at === line && kind === "roll" && (
            <button class="place" onClick={() => play(["reopen", at])}>
              Go back and change this roll
            </button>
          )}
        </div>
      ))}
    </div>
  );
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
            {question?.hint && (
              <Notes
                lines={[["roll", "draw"].includes(question.kind) ? `Needs ${question.hint}.` : question.hint]}
              />
            )}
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
