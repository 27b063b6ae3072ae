// Starting a fight, or opening a saved one.
import { useState } from "preact/hooks";
import type { Draft, Ops } from "../protocol";
import { useAnswer } from "../ui/answers";
import { Seed, Situation } from "../ui/controls";
import { Answered, Check, Field, FilePicker, Notes } from "../ui/parts";
import { scenario, setting } from "../work/checked";
import { keep, projectId } from "../work/project";
import { inBase64 } from "../work/transfer";
import { attempt } from "../work/view";
import { live } from "../workers";

async function begin(given: Ops["table.play"][0]): Promise<void> {
  const id = projectId.value;
  const { save } = await live.ask("table.play", given);
  if (id === projectId.value) keep({ fight: save });
}

async function resume(file: File, draft: Draft): Promise<void> {
  const data = await inBase64(file);
  keep({ fight: await live.ask("table.read", { ...draft, name: file.name, data }) });
}

export function Setup({ draft }: { draft: Draft }) {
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
