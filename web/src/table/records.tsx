// What a fight has come to: its story, and a sheet for each of those in it.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Draft, Fight, Move, Sheet } from "../protocol";
import { useAnswer } from "../ui/answers";
import { Told } from "../ui/parts";

const MOST_LINES = 300;

export const SheetCard = ({ thing, side, is_yours, is_out, rows, tags }: Sheet) => (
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

export function Log({
  fight,
  draft,
  play,
}: {
  fight: Fight;
  draft: Draft;
  play: (...moves: Move[]) => void;
}) {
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
