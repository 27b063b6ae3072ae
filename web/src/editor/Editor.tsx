// The left of the page: the files, the editor, and what is wrong with the rules.
import { nextDiagnostic, openLintPanel } from "@codemirror/lint";
import { formatDocument } from "@codemirror/lsp-client";
import { start } from "../home";
import { Problems } from "../ui/parts";
import { hasAnswered, problems } from "../work/checked";
import { MANIFEST, draft, edit, isRules, keep, look, ownNames, project } from "../work/project";
import { attempt, borrowed } from "../work/view";
import { Refusal, live } from "../workers";
import { client } from "./server";
import { view } from "./view";

const FILE_NAME = /^([\p{L}\p{N}_][\p{L}\p{N}_ .-]*\/)*[\p{L}\p{N}_][\p{L}\p{N}_ .-]*$/u;

async function addFile(): Promise<void> {
  const typed = prompt("Name the new file:", "gear.rules")?.trim();
  if (!typed) return;
  const { files, title } = project.value;
  const name = isRules(typed) ? typed : `${typed}.rules`;
  if (!FILE_NAME.test(name))
    throw Refusal.of(`\`${name}\` cannot be a file's name.`, "Use letters, digits and spaces.");
  if (Object.keys(files).some((each) => each.toLowerCase() === name.toLowerCase())) {
    throw Refusal.of(`There is a file called \`${name}\` already.`);
  }
  // Files see each other only in a pack. Several lone ones may have been meant to stand apart.
  const isAlone = Object.keys(files).length === 1 && !(MANIFEST in files) && !draft.value.onDisk;
  keep(
    { open: name },
    { [name]: "", ...(isAlone && { [MANIFEST]: await live.ask("files.manifest", { title }) }) },
  );
}

/** The list takes room from the editor, so the mistake is brought back into view. */
function showFixes(): void {
  nextDiagnostic(view);
  openLintPanel(view);
  requestAnimationFrame(() => view.dispatch({ scrollIntoView: true }));
}

function Files() {
  const { files, open } = project.value;
  const { onDisk } = draft.value;
  const choose = (name: string) => {
    borrowed.value = null;
    look({ open: name });
  };
  const canRemove =
    !onDisk && !borrowed.value && Object.keys(files).some((name) => name !== open && isRules(name));
  const isServed = !!client.value && !borrowed.value && isRules(open);
  return (
    <div class="files">
      <nav aria-label="Files">
        {ownNames(files).map((name) => (
          <button key={name} aria-current={name === open && !borrowed.value} onClick={() => choose(name)}>
            {name}
          </button>
        ))}
        {borrowed.value && (
          <button aria-current>{borrowed.value.name.split("/").slice(-2).join("/")} (read only)</button>
        )}
      </nav>
      {!(onDisk && start.disk?.isLone) && <button onClick={() => attempt(addFile())}>New file</button>}
      {canRemove && <button onClick={() => confirm(`Delete ${open}?`) && edit(open, null)}>Delete</button>}
      {problems.value.length > 0 && (
        <button disabled={!isServed} onClick={showFixes}>
          Fixes
        </button>
      )}
      <button disabled={!isServed} onClick={() => formatDocument(view)}>
        Tidy
      </button>
    </div>
  );
}

const mount = (holder: HTMLElement | null) => holder?.append(view.dom);

export function Editor() {
  return (
    <section class="editor" aria-label="Rules">
      <Files />
      <div class="text" ref={mount} />
      <div class="verdict" role="status">
        {problems.value.length ? (
          <Problems problems={problems.value} />
        ) : hasAnswered.value ? (
          "No problems"
        ) : (
          "Starting…"
        )}
      </div>
    </section>
  );
}
