import { effect } from "@preact/signals";
import { render } from "preact";
import { startServer } from "./editor/server";
import { watchEditor } from "./editor/view";
import { start } from "./home";
import "./styles/page.css";
import { App } from "./ui/App";
import { hasAnswered, watchRules } from "./work/checked";
import { edited, watchDisk } from "./work/disk";
import { project } from "./work/project";
import { unsaved } from "./work/storage";
import { openFiles, openLink } from "./work/transfer";
import { alerts, attempt } from "./work/view";
import { problemsOf } from "./workers";

/** The fragment goes once it is read, or a reload would open the link again over the reader's changes. */
async function followLink(): Promise<void> {
  const { hash } = location;
  if (!hash) return;
  history.replaceState(null, "", location.href.replace(/#.*/, ""));
  await openLink(hash).catch((error: unknown) => (alerts.value = problemsOf(error)));
}

if (start.disk) await watchDisk();
await followLink();
addEventListener(
  "beforeunload",
  (event) => edited().length + unsaved.value.length > 0 && event.preventDefault(),
);
addEventListener("hashchange", () => void followLink());
addEventListener(
  "dragover",
  (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
);
addEventListener(
  "drop",
  (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    attempt(openFiles([...event.dataTransfer.files]));
  },
  { capture: true },
);

watchRules();
watchEditor();
effect(() => void (document.title = `${project.value.title} · Rondel`));
// In a browser the language server takes a second to start, which the first odds should not wait for.
effect(() => void ((start.local || hasAnswered.value) && startServer()));

const app = document.getElementById("app") ?? document.body;
app.replaceChildren();
render(<App />, app);
