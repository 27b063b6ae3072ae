// The page as a whole: its heading, its warnings, the editor and one panel.
import { useState } from "preact/hooks";
import { Editor } from "../editor/Editor";
import { start } from "../home";
import { Book } from "../panels/Book";
import { Builder } from "../panels/Builder";
import { Lab } from "../panels/Lab";
import { Dice, Odds } from "../panels/Odds";
import { Story } from "../panels/Story";
import { Tests } from "../panels/Tests";
import { Table } from "../table/Table";
import { hasAnswered, hasErrors, problems, sound } from "../work/checked";
import { conflicts, diskProblems, edited, settle } from "../work/disk";
import { draft, isBehind, project } from "../work/project";
import { unsaved } from "../work/storage";
import { alerts, isDark, panel, show, showsRules, theme, type Panel } from "../work/view";
import { Gallery, Share } from "./dialogs";
import { Lesson, openLesson } from "./Lesson";
import { Problems } from "./parts";
import { Sheets } from "./Sheets";

const PANELS = {
  odds: Odds,
  builder: Builder,
  story: Story,
  tests: Tests,
  book: Book,
  lab: Lab,
  table: Table,
  dice: Dice,
};
const titleOf = (name: string) => name.charAt(0).toUpperCase() + name.slice(1);

function whereItIs(): string {
  if (draft.value.onDisk) return edited().length ? "Not saved yet" : "Saved on disk";
  if (isBehind()) return "Not saved";
  return project.value.changed ? "Saved in this browser" : "Change it, and your copy is saved";
}

function Heading() {
  const [dialog, setDialog] = useState<"gallery" | "sheets" | "share" | null>(null);
  const [tutorial] = start.lessons;
  return (
    <header>
      <span class="brand">Rondel</span>
      <h1>{project.value.title}</h1>
      <span class="saved">{whereItIs()}</span>
      <div class="tools">
        <button onClick={() => setDialog("gallery")}>Open</button>
        {tutorial && <button onClick={() => openLesson(tutorial)}>Learn</button>}
        <button onClick={() => setDialog("sheets")}>Sheets</button>
        <button onClick={() => setDialog("share")}>Share</button>
        <button
          aria-label="Dark colours"
          aria-pressed={isDark()}
          class="theme"
          onClick={() => (theme.value = isDark() ? "light" : "dark")}
        />
      </div>
      {dialog === "gallery" && <Gallery onClose={() => setDialog(null)} />}
      {dialog === "sheets" && <Sheets onClose={() => setDialog(null)} />}
      {dialog === "share" && <Share onClose={() => setDialog(null)} />}
    </header>
  );
}

const Warnings = () => (
  <div class="warnings" role="alert">
    {alerts.value.length > 0 && (
      <div class="line">
        <Problems problems={alerts.value} />
        <button onClick={() => (alerts.value = [])}>Dismiss</button>
      </div>
    )}
    <Problems problems={diskProblems.value} />
    {unsaved.value.length > 0 && (
      <p class="notice">
        This browser's storage is full or switched off, so your work is not being saved in it. Download it,
        under Share.
      </p>
    )}
    {Object.entries(conflicts.value).map(([name, text]) => (
      <p class="notice" key={name}>
        {name} {text === null ? "was removed from the disk" : "changed on disk"} while you were editing it, so
        your edits are not saved. Whichever version you leave is kept under Open.{" "}
        <button onClick={() => settle(name, "page")}>Keep mine</button>{" "}
        <button onClick={() => settle(name, "disk")}>Take the disk's</button>
      </p>
    ))}
  </div>
);

function Shown() {
  const Chosen = PANELS[panel.value] ?? Odds;
  if (!hasAnswered.value)
    return (
      <p class="opening" role="status">
        Starting Rondel{start.local ? "" : " in your browser"}…
      </p>
    );
  if (Chosen === Dice) return <Dice />;
  return (
    <>
      {hasErrors.value && (
        <div class="broken">
          <p>
            {problems.value[0]?.code === "page" ? "The rules cannot be checked" : "The rules have a mistake"}
            {sound.value ? ", so this is from before." : "."}
          </p>
          <Problems problems={problems.value.filter(({ severity }) => severity === "error").slice(0, 1)} />
        </div>
      )}
      {sound.value && <Chosen key={sound.value.id} />}
    </>
  );
}

export const App = () => (
  <>
    <Heading />
    <Warnings />
    <main class={`${showsRules.value ? "on-rules" : "on-panel"} at-${panel.value}`}>
      <nav class="panels" aria-label="Panels">
        <button class="to-rules" aria-current={showsRules.value} onClick={() => (showsRules.value = true)}>
          Rules
        </button>
        {(Object.keys(PANELS) as Panel[]).map((name) => (
          <button key={name} aria-current={name === panel.value} onClick={() => show(name)}>
            {titleOf(name)}
          </button>
        ))}
      </nav>
      <div class="left">
        <Lesson />
        <Editor />
      </div>
      <section class="panel" aria-label={titleOf(panel.value)} tabIndex={0}>
        <Shown />
      </section>
    </main>
  </>
);
