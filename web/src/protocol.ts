// What the page asks of rondel.workbench, and what it gets. Python has already put the figures into words.

export type Texts = Record<string, string>;

export interface Place {
  file: string | null;
  line: number | null;
}
export interface Problem extends Place {
  code: string;
  severity: "error" | "warning" | "note";
  message: string;
  hint: string | null;
}
export type Located = Place & { text: string };

/** The rules that a request is about. */
export interface Draft {
  files: Texts;
  main: string;
  onDisk: boolean;
  /** Changes with the packs that it uses, too. */
  version?: number;
}
export interface Setting extends Draft {
  scenario: string | null;
  values: Texts;
  seed: number;
}

export interface Input {
  name: string;
  about: string;
  sort: "number" | "flag" | "one" | "several" | "text";
  usual: string;
  options: Texts;
}
export interface Scenario {
  name: string;
  about: string;
  is_own: boolean;
  inputs: Input[];
  reports: string[];
}

export interface Result {
  name: string;
  summary: string;
  mean: number | null;
  points: [label: string, number: number | null, chance: number][];
  rows: string[][];
}
export interface Series {
  method: "exact" | "truncated" | "sampled";
  note: string;
  choices: string[];
  results: Result[];
  readings?: string[];
}

export interface Trace {
  lines: (Place & { level: number; words: [text: string, role: string][]; apart: boolean })[];
  more: number;
}
export interface Test extends Place {
  name: string;
  passed: boolean;
  note: string;
  problems: Problem[];
  fired: Located[];
  trace: Trace;
  unfired: Located[];
}

export interface Pick {
  code: string;
  label: string;
  group: string;
  about: string;
}
export interface Step {
  name: "gear" | "moment" | "role" | "change" | "condition";
  picks: Pick[];
  picked: string;
  number: number | null;
}
export interface Built {
  steps: Step[];
  title: string;
  text: string;
  /** In the tag itself; `problems` only keep its odds from being shown. */
  faults?: Problem[];
  problems?: Problem[];
  trial?: { scenario: string; isGround: boolean; values: Texts; before: Series; after: Series };
}

export type Ends = [value: number, low: number, high: number] | null;
interface Streamed {
  lines: string[];
  share?: number;
}
export interface Simulation extends Streamed {
  series: Series;
  usage: string[][];
}
export interface Comparison extends Streamed {
  measure: string;
  isChance: boolean;
  axis: string;
  options: string[];
  others: string;
  rows: [label: string, cells: { ends: Ends; figure: string; change: string }[]][];
}
export interface Advice extends Streamed {
  tactic: string | null;
}
export interface Pricing extends Streamed {
  grounds: { name: string; lines: string[]; prices: { tag: string; ends: Ends; text: string }[] }[];
}

export type Space = [number, number];
interface Thing {
  id: number;
  name: string;
}
export interface Marker {
  thing: Thing;
  spaces: Space[];
  towards: Space | null;
  mark: string;
  legend: string;
  role: "yours" | "theirs" | "out" | "ground";
}
export interface Ground {
  grid: "square" | "hex" | "gridless";
  markers: Marker[];
}
export interface Sheet {
  thing: Thing;
  side: string | null;
  is_yours: boolean;
  is_out: boolean;
  rows: Texts;
  tags: string[];
}
export interface Item {
  text: string;
  options: number[];
  cost: string | null;
  items: Item[] | null;
}
export interface Question {
  kind: "choice" | "space" | "roll" | "draw";
  who: number | null;
  text: string;
  hint: string | null;
  fewest: number;
  most: number;
  ordered: boolean;
  default: number[];
  options: { text: string; cost: string | null; space: Space | null; target: number | null }[];
  menu: Item[] | null;
  /** For each option that is a move, the spaces that the next question will offer. */
  reach: [option: number, spaces: (Space | null)[]][];
  refusals: { text: string; target: number | null }[];
}
export interface Fight {
  save: string;
  scenario: string;
  answers: number;
  parting: string[];
  problems: Problem[];
  story: { kind: string; text: string; tags: string[] }[];
  results: Texts | null;
  rows: Texts;
  sheets: Sheet[];
  map: Ground | null;
  question: Question | null;
}
export type Move =
  ["answer", number[] | null] | ["undo"] | ["auto"] | ["overrule", string] | ["reopen", number];

type Saved = Draft & { save: string };
type Effort = Setting & { runs: number | null };
export interface Ops {
  "panels.check": [Draft, { problems: Problem[]; scenarios: Scenario[] | null; version?: number }];
  "panels.odds": [(Setting | { dice: string; seed: number }) & { method?: "exact" | "sampled" }, Series];
  "panels.story": [
    Setting & { detail: string },
    { trace: Trace; results: Texts; problems: Problem[]; unfired: Located[] },
  ];
  "panels.tests": [Draft, Test[]];
  "panels.book": [
    Draft & { everything: boolean; unfolded: boolean },
    { files: Texts; entries: number; cards: number },
  ];
  "panels.source": [Draft & { file: string }, string];
  "panels.builder": [
    Setting & { name: string; picked: Texts; numbers: Record<string, number>; inFight: boolean },
    Built,
  ];
  "lab.sim": [Effort, Simulation];
  "lab.compare": [Effort & { vary: string[]; result: string | null }, Comparison];
  "lab.coach": [Effort & { who: string; goal: string }, Advice];
  "lab.price": [Effort & { vary: string[] }, Pricing];
  "table.seats": [Setting, { sides: string[]; goals: Texts }];
  "table.play": [(Saved & { moves: Move[] }) | (Setting & { players: string[]; ownDice: boolean }), Fight];
  "table.read": [Draft & { name: string; data: string }, string];
  "table.weigh": [Saved & { options: number[] }, Texts];
  "table.explain": [Saved & { line: number }, Trace];
  "files.read": [{ name: string; data: string }, Texts];
  "files.whole": [Draft, Texts];
  "files.zipped": [Draft & { title: string }, string];
  "files.manifest": [{ title: string }, string];
  "files.kinds": [Draft, string[]];
  "files.imported": [
    Draft & { kind: string; name: string; data: string },
    { name: string; text: string; lines: string[]; problems: Problem[] },
  ];
  "files.exported": [Draft & { kind: string; name: string }, { data: string; lines: string[] }];
  "disk.read": [object, Texts];
  "disk.write": [{ name: string; text: string; was: string | null }, boolean];
}
export type Op = keyof Ops;

export interface Shown {
  panel: "odds" | "story" | "tests" | "lab";
  scenario: string | null;
  values: Texts;
  seed: number;
  vary: string | null;
}
export interface Lesson {
  title: string;
  file: string;
  parts: { html: string; rules?: string | null; shown?: Shown | null }[];
}
/** What the page is told as it starts. */
export interface Start {
  local: boolean;
  /** The workers' folder, as an address. */
  root: string;
  given: { id: string; title: string; files: Texts; open: string | null } | null;
  disk?: { title: string; place: string; open: string | null; isLone: boolean } | null;
  gallery: { group: string; title: string; about: string; files: Texts }[];
  lessons: Lesson[];
}
