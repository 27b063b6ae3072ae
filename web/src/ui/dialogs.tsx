// The gallery, with the user's own work; and the ways to share it.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { start } from "../home";
import type { Problem } from "../protocol";
import { setting } from "../work/checked";
import { fragmentFor } from "../work/links";
import {
  draft,
  forget,
  givenProject,
  keep,
  kept,
  open,
  project,
  visitor,
  type Project,
} from "../work/project";
import { download, downloadZip, openFiles, openLink } from "../work/transfer";
import { attempt, lesson, site } from "../work/view";
import { live, problemsOf } from "../workers";
import { openLesson } from "./Lesson";
import { Field, FilePicker, Notes, Problems } from "./parts";

export interface Closing {
  onClose: () => void;
}

export function Dialog({
  title,
  onClose,
  children,
}: Closing & { title: string; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form method="dialog" class="line">
        <h2>{title}</h2>
        <button>Close</button>
      </form>
      {children}
    </dialog>
  );
}

/** Closing it by its own method puts the focus back where it was. */
const closing = (work: () => void) => () => {
  document.querySelector("dialog")?.close();
  work();
};

const Tile = ({ title, about, onClick }: { title: string; about: string; onClick: () => void }) => (
  <button class="tile" onClick={closing(onClick)}>
    <b>{title}</b> <span>{about}</span>
  </button>
);

function begin(work: Project): void {
  lesson.value = null;
  open(work);
}

export function Gallery({ onClose }: Closing) {
  const [own, setOwn] = useState(kept);
  const given = givenProject();
  /** Each game has its Duel. */
  const isPlain = (title: string) => start.gallery.filter((each) => each.title === title).length > 1;
  function paste() {
    const link = prompt("Paste a link that someone has shared:");
    if (link) attempt(openLink(link));
  }
  function remove({ id, title }: Project) {
    if (confirm(`Delete "${title}" from this browser? That cannot be undone.`)) forget(id);
    setOwn(kept());
  }
  return (
    <Dialog title="Open" onClose={onClose}>
      <div class="fields">
        <FilePicker
          label="Open files or a zip"
          accept=".rules,.zip,.toml,.txt"
          multiple
          onPick={(files) => closing(() => attempt(openFiles(files)))()}
        />
        <button onClick={closing(paste)}>Open a link</button>
      </div>
      {(given || own.length > 0) && <h3>Your work</h3>}
      <div class="tiles">
        {given && (
          <Tile
            title={given.title}
            about={start.disk?.place ?? "As it came with this workbench."}
            onClick={() => begin(given)}
          />
        )}
        {own.map((work) => (
          <div class="own" key={work.id}>
            <Tile
              title={work.title}
              about={`${work.fight ? "With a fight. " : ""}${new Date(work.changed ?? 0).toLocaleString()}`}
              onClick={() => begin(work)}
            />
            <button class="quiet" aria-label={`Delete ${work.title}`} onClick={() => remove(work)}>
              ×
            </button>
          </div>
        ))}
      </div>
      <h3>Learn</h3>
      <div class="tiles">
        {start.lessons.map((page) => (
          <Tile
            key={page.title}
            title={page.title}
            about="From the manual, with examples that open in the editor."
            onClick={() => openLesson(page)}
          />
        ))}
      </div>
      {[...new Set(start.gallery.map(({ group }) => group))].map((name) => (
        <div key={name}>
          <h3>{name}</h3>
          <div class="tiles">
            {start.gallery
              .filter(({ group }) => group === name)
              .map(({ title, about, files }) => (
                <Tile
                  key={title}
                  title={title}
                  about={about}
                  onClick={() =>
                    begin(visitor({ title: isPlain(title) ? `${name}: ${title}` : title, files }))
                  }
                />
              ))}
          </div>
        </div>
      ))}
    </Dialog>
  );
}

export function Share({ onClose }: Closing) {
  const { title, files, open: name } = project.value;
  const [fragment, setFragment] = useState("");
  const [problems, setProblems] = useState<Problem[]>([]);
  const [copied, setCopied] = useState("");
  const fail = (error: unknown) => setProblems(problemsOf(error));
  useEffect(() => {
    const { scenario, values } = setting.value ?? project.value;
    (draft.value.onDisk ? live.ask("files.whole", draft.value) : Promise.resolve(files))
      .then((whole) => fragmentFor({ ...project.value, scenario, values, files: whole }))
      .then(setFragment, fail);
  }, [title]);
  const isPrivate = start.local || location.protocol === "file:";
  const link = fragment && ((isPrivate && site.value.trim()) || location.href).replace(/#.*/, "") + fragment;
  return (
    <Dialog title="Share" onClose={onClose}>
      {!draft.value.onDisk && (
        <Field label="title">
          {(id) => (
            <input
              id={id}
              defaultValue={title}
              maxLength={200}
              onChange={(event) => keep({ title: event.currentTarget.value.trim() || title })}
            />
          )}
        </Field>
      )}
      <h3>As a link</h3>
      <Notes
        lines={[
          "It holds the rules, the inputs and the seed. Nothing is uploaded, and whoever opens it gets a copy.",
        ]}
      />
      <div class="line">
        <input
          aria-label="Link"
          class="code"
          readOnly
          value={link}
          onFocus={(event) => event.currentTarget.select()}
        />
        <button
          class="main"
          disabled={!link}
          onClick={() => void navigator.clipboard.writeText(link).then(() => setCopied(link), fail)}
        >
          {link && copied === link ? "Copied" : "Copy"}
        </button>
      </div>
      {link.length > 2000 && (
        <Notes
          lines={[
            `It has ${link.length.toLocaleString("en")} characters, and some chat programs cut long links short.`,
          ]}
        />
      )}
      {isPrivate && (
        <>
          <Notes
            lines={[
              "This workbench is only on your computer, and so the link opens only here. For a friend, name a published workbench; or they can paste the link under Open in their own.",
            ]}
          />
          <Field label="address of a published workbench">
            {(id) => (
              <input
                id={id}
                type="url"
                value={site.value}
                onInput={(event) => (site.value = event.currentTarget.value)}
              />
            )}
          </Field>
        </>
      )}
      <h3>As files</h3>
      <div class="fields">
        <button onClick={() => download(name, files[name] ?? "")}>Download {name}</button>
        <button onClick={() => void downloadZip().catch(fail)}>Download all as a zip</button>
      </div>
      <div role="alert">
        <Problems problems={problems} />
      </div>
    </Dialog>
  );
}
