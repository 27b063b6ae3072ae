// Gear in from a spreadsheet, and out to one.
import { useState } from "preact/hooks";
import { start } from "../home";
import type { Problem } from "../protocol";
import { fromBase64 } from "../work/links";
import { draft, isRules, keep, project } from "../work/project";
import { download, inBase64 } from "../work/transfer";
import { live, problemsOf } from "../workers";
import { useAnswer } from "./answers";
import { Dialog, type Closing } from "./dialogs";
import { Field, FilePicker, Notes, Problems } from "./parts";

/** A sheet cannot be shown in the editor, and the message names the cell. */
const unlinked = (problem: Problem) => (isRules(problem.file ?? "") ? problem : { ...problem, file: null });

export function Sheets({ onClose }: Closing) {
  const kinds = useAnswer("files.kinds", draft.value);
  const [picked, setPicked] = useState("");
  const [told, setTold] = useState<{ lines: string[]; problems: Problem[] }>({ lines: [], problems: [] });
  const kind = picked || kinds.value?.[0];

  function report(work: Promise<typeof told>) {
    setTold({ lines: ["Working…"], problems: [] });
    work.then(setTold, (error: unknown) => setTold({ lines: [], problems: problemsOf(error) }));
  }
  async function bringIn(file: File, kind: string) {
    const asked = { ...draft.value, kind, name: file.name, data: await inBase64(file) };
    const { name, text, lines, problems } = await live.ask("files.imported", asked);
    // Beside a lone file on disk, the workbench writes no other.
    if (draft.value.onDisk && start.disk?.isLone && name !== project.value.open) download(name, text);
    else keep({ open: name }, { [name]: text });
    return { lines, problems };
  }
  async function sendOut(name: string, kind: string) {
    const { data, lines } = await live.ask("files.exported", { ...draft.value, kind, name });
    download(name, fromBase64(data));
    return { lines, problems: [] };
  }

  return (
    <Dialog title="Sheets" onClose={onClose}>
      <Notes
        lines={[
          "A sheet has a row for each thing, under the headings name, text, tags and the fields of its kind.",
          kinds.value?.length === 0
            ? "These rules have no kinds yet. Open one of a game's examples first."
            : "",
        ].filter(Boolean)}
      />
      {kind && (
        <div class="fields">
          <Field label="each row is a">
            {(id) => (
              <select id={id} value={kind} onChange={(event) => setPicked(event.currentTarget.value)}>
                {kinds.value?.map((each) => (
                  <option key={each}>{each}</option>
                ))}
              </select>
            )}
          </Field>
          <FilePicker
            label="Import a sheet"
            accept=".xlsx,.csv,.tsv,.txt"
            onPick={([file]) => file && report(bringIn(file, kind))}
          />
          {["xlsx", "csv"].map((ending) => (
            <button key={ending} onClick={() => report(sendOut(`${kind}.${ending}`, kind))}>
              Export as .{ending}
            </button>
          ))}
        </div>
      )}
      <div role="status" aria-busy={kinds.state === "working"}>
        <Notes lines={told.lines} />
        <Problems problems={[...kinds.problems, ...told.problems].map(unlinked)} />
      </div>
    </Dialog>
  );
}
