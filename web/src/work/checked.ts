// Checks the rules as they are typed. The panels work from the last version that had no errors.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Draft, Problem, Scenario, Setting } from "../protocol";
import { live, problemsOf } from "../workers";
import { draft, project, projectId } from "./project";

const PAUSE_MS = 60;
const LOOK_MS = 3000;

export const problems = signal<Problem[]>([]);
export const hasErrors = computed(() => problems.value.some((each) => each.severity === "error"));
export const hasAnswered = signal(false);
const latest = signal<{ id: string; draft: Draft; scenarios: Scenario[] } | null>(null);

export const sound = computed(() => {
  const found = latest.value;
  return found?.id === projectId.value && found.draft.main === draft.value.main ? found : null;
});

export const scenario = computed(() => {
  const offered = sound.value?.scenarios ?? [];
  return offered.find(({ name }) => name === project.value.scenario) ?? offered.find((each) => each.is_own);
});

/** Values for inputs that have gone are left out. */
export const setting = computed<Setting | null>(() => {
  const { values, seed } = project.value;
  const given = Object.entries(values).filter(([key]) =>
    scenario.value?.inputs.some(({ name }) => name === key),
  );
  const name = scenario.value?.name ?? null;
  return sound.value && { ...sound.value.draft, scenario: name, values: Object.fromEntries(given), seed };
});

async function check(id: string, checked: Draft, signal: AbortSignal): Promise<void> {
  const found = await live
    .ask("panels.check", checked, { signal })
    .catch((error: unknown) => ({ problems: problemsOf(error), scenarios: null, version: 0 }));
  const { scenarios, version } = found;
  const isKnown =
    latest.value?.id === id && JSON.stringify(latest.value.draft) === JSON.stringify({ ...checked, version });
  batch(() => {
    if (JSON.stringify(found.problems) !== JSON.stringify(problems.value)) problems.value = found.problems;
    hasAnswered.value = true;
    if (scenarios && !isKnown) latest.value = { id, draft: { ...checked, version }, scenarios };
  });
}

export function watchRules(): void {
  effect(() => {
    const [id, checked, asking] = [projectId.value, draft.value, new AbortController()];
    const timer = setTimeout(() => void check(id, checked, asking.signal), PAUSE_MS);
    // A pack on disk may depend on others there, which change unseen.
    const again = () =>
      checked.onDisk && live.isIdle && !document.hidden && void check(id, checked, asking.signal);
    const looking = setInterval(again, LOOK_MS);
    return () => {
      clearInterval(looking);
      clearTimeout(timer);
      asking.abort();
    };
  });
  effect(() => void (projectId.value && (problems.value = [])));
}
