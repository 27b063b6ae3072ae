// Charts, drawn by Chart.js. Each has its figures in a table too, for those who cannot see it.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LineController,
  LineElement,
  LinearScale,
  PointElement,
  Tooltip,
  type ChartConfiguration,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import type { Ends, Result, Series } from "../protocol";
import { isDark } from "../work/view";
import { Notes, Rows } from "./parts";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LineController,
  LineElement,
  LinearScale,
  PointElement,
  Tooltip,
);

const MOST_CHARTS = 30;
const MOST_BARS = 60;
const MOST_GAPS_FILLED = 2000;
/** Ends of a long chart that are rarer than this are left off it. */
const TAIL = 0.0002;

type Config = ChartConfiguration<"bar" | "line", (number | [number, number] | null)[], string>;
const paint = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const hue = (at: number) => paint(`series-${at % 6}`);
const percent = (share: number) => `${+(share * 100).toPrecision(3)}%`;

function Canvas({ label, height, config }: { label: string; height: number; config: () => Config }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart | null>(null);
  const dark = isDark();
  useEffect(() => {
    Object.assign(Chart.defaults, { color: paint("faint"), maintainAspectRatio: false, animation: false });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const { type, data, options } = config() as ChartConfiguration;
    if (chart.current) Object.assign(chart.current, { data, options }).update();
    else if (canvas.current) chart.current = new Chart(canvas.current, { type, data, options });
  }, [config, dark]);
  useEffect(() => () => chart.current?.destroy(), []);
  return (
    <div class="chart" style={{ height: `${height}px` }}>
      <canvas ref={canvas} role="img" aria-label={label} />
    </div>
  );
}

function axes(format: (value: number) => string, along: "x" | "y", hasKey: boolean): Config["options"] {
  return {
    indexAxis: along,
    interaction: { mode: "index", axis: along, intersect: false },
    scales: {
      [along]: { grid: { display: false }, ticks: { maxRotation: 0, autoSkip: along === "x" } },
      [along === "x" ? "y" : "x"]: {
        beginAtZero: true,
        border: { display: false },
        grid: { color: paint("line") },
        ticks: { maxTicksLimit: 6, callback: (value) => format(Number(value)) },
      },
    },
    plugins: {
      legend: { display: hasKey, align: "end", labels: { boxWidth: 12, boxHeight: 12 } },
      tooltip: {
        callbacks: {
          label: ({ dataset, raw }) => `${dataset.label}: ${[raw as number].flat().map(format).join(" to ")}`,
        },
      },
    },
  };
}

/** Numbers in order and with no gaps, and then names. */
function labelsOf(results: Result[]): [string, number | null][] {
  const found = new Map(
    results.flatMap(({ points }) => points.map(([label, number]) => [label, number] as const)),
  );
  const numbers = [...found.values()].filter((number) => number !== null);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  if (numbers.every(Number.isSafeInteger) && high - low < MOST_GAPS_FILLED) {
    for (let number = low; number <= high; number++) found.set(String(number), number);
  }
  return [...found].sort(([, a], [, b]) =>
    a === null || b === null ? +(a === null) - +(b === null) : a - b,
  );
}

export type Reading = "exactly" | "atLeast";

function distribution(shown: [string, Result][], reading: Reading): Config {
  const labels = labelsOf(shown.map(([, result]) => result));
  const isNumeric = labels.some(([, number]) => number !== null);
  const columns = shown.map(([, { points }]) => {
    const chances = new Map(points.map(([label, , chance]) => [label, chance]));
    return labels.map(([label]) => chances.get(label) ?? 0);
  });
  const matters = labels.map(
    (_, at) => labels.length < 30 || columns.some((column) => (column[at] ?? 0) >= TAIL),
  );
  const [from, to] = matters.includes(true)
    ? [matters.indexOf(true), matters.lastIndexOf(true) + 1]
    : [0, labels.length];
  const atLeast = (column: number[]) => {
    let sum = 0;
    const reversed = labels.map((_, back) => labels.length - 1 - back);
    return reversed
      .map((at) => (labels[at]?.[1] === null ? (column[at] ?? 0) : (sum += column[at] ?? 0)))
      .reverse();
  };
  const datasets = columns.map((column, at) => ({
    type: to - from > MOST_BARS ? ("line" as const) : ("bar" as const),
    label: shown[at]?.[0],
    data: (reading === "atLeast" ? atLeast(column) : column).slice(from, to),
    backgroundColor: hue(at),
    borderColor: hue(at),
    borderRadius: 2,
    maxBarThickness: 44,
    pointRadius: 0,
  }));
  const data = { labels: labels.slice(from, to).map(([label]) => label), datasets };
  return { type: "bar", data, options: axes(percent, isNumeric ? "x" : "y", false) };
}

/** Each result of some odds, with the same result of another set laid over it. */
export function OddsCharts(props: {
  label?: string;
  series: Series;
  other?: [string, Series] | null;
  reading?: Reading;
}) {
  const { label = "Now", series, other, reading = "exactly" } = props;
  return (
    <>
      {series.results.map((result, place) => {
        const beside = other?.[1].results.find(({ name }) => name === result.name);
        const shown: [string, Result][] = [[label, result]];
        if (other && beside) shown.push([other[0], beside]);
        const isNumeric = result.points.some(([, number]) => number !== null);
        const isFixed = shown.every(([, { points }]) => points.length < 2);
        return (
          <section class="result" key={result.name}>
            <h2>{result.name}</h2>
            {shown.map(([name, { summary }], at) => (
              <p key={at} class={`summary series-${at}`}>
                {shown.length > 1 && <b>{name}: </b>}
                {summary}
              </p>
            ))}
            {!isFixed && place < MOST_CHARTS && (
              <Canvas
                key={isNumeric}
                label={`Chart of ${result.name}: ${result.summary}`}
                height={isNumeric ? 250 : 70 + 26 * shown.length * Math.min(result.points.length, 20)}
                config={() => distribution(shown, reading)}
              />
            )}
            {!isFixed && (
              <details>
                <summary>Every figure</summary>
                {shown.map(([name, { rows }]) => (
                  <Rows
                    key={name}
                    label={`${name}: ${result.name}`}
                    head={[
                      shown.length > 1 ? name : result.name,
                      "exactly",
                      ...(isNumeric ? ["at least", "at most"] : []),
                    ]}
                    rows={rows.map((row) => row.slice(0, isNumeric ? 4 : 2))}
                  />
                ))}
              </details>
            )}
          </section>
        );
      })}
      {!series.results.length && (
        <Notes lines={["This scenario reports nothing. Add a line such as `report total = ...`."]} />
      )}
      <Notes lines={[...(series.readings ?? []), series.note]} />
      {other && other[1].note !== series.note && <Notes lines={[`${other[0]}: ${other[1].note}`]} />}
      {series.choices.length > 0 && (
        <details>
          <summary>How choices were made</summary>
          <Notes lines={series.choices} />
        </details>
      )}
    </>
  );
}

/** One set of figures is bars, with their 95% intervals over them. Several sets are lines. */
export function Figures(props: {
  label: string;
  labels: string[];
  sets: [string, Ends[]][];
  isChance: boolean;
}) {
  const { label, labels, sets, isChance } = props;
  const format = isChance ? percent : (value: number) => String(+value.toPrecision(4));
  const isOne = sets.length === 1;
  const config = (): Config => {
    const datasets: Config["data"]["datasets"] = sets.map(([name, ends], at) => ({
      type: isOne ? "bar" : "line",
      label: name,
      data: ends.map((each) => each?.[0] ?? null),
      backgroundColor: hue(at),
      borderColor: hue(at),
      maxBarThickness: 26,
      order: 1,
    }));
    const intervals = sets[0]?.[1].map((each): [number, number] | null =>
      each && each[1] < each[2] ? [each[1], each[2]] : null,
    );
    if (isOne && intervals?.some(Boolean)) {
      datasets.push({
        type: "bar",
        label: "95% interval",
        data: intervals,
        backgroundColor: paint("ink"),
        barThickness: 2,
        grouped: false,
      });
    }
    return { type: "bar", data: { labels, datasets }, options: axes(format, isOne ? "y" : "x", !isOne) };
  };
  return (
    <Canvas
      key={isOne}
      label={label}
      height={isOne ? 50 + 32 * Math.min(labels.length, 60) : 300}
      config={config}
    />
  );
}
