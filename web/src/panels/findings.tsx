// What each of the lab's jobs has found.
import type { Advice, Comparison, Pricing, Simulation } from "../protocol";
import { Figures, OddsCharts } from "../ui/charts";
import { Notes, Quoted, Rows } from "../ui/parts";
import { append } from "../work/view";

export const Simulated = ({ series, usage }: Simulation) => (
  <>
    <OddsCharts series={series} />
    {usage.length > 0 && (
      <Rows label="Usage" head={["what came into play", "kind", "times a run"]} rows={usage} />
    )}
  </>
);

export function Compared({ measure, isChance, axis, options, others, rows }: Comparison) {
  const cell = (row: number, option: number) => rows[row]?.[1][option];
  const said = (row: number, option: number) => (
    <>
      {cell(row, option)?.figure} <small>{cell(row, option)?.change}</small>
    </>
  );
  return (
    <>
      <h2>{measure}</h2>
      <Figures
        label={`Chart of ${measure}, by ${axis}`}
        isChance={isChance}
        labels={others ? rows.map(([label]) => label) : options}
        sets={
          others
            ? options.map((option, at) => [option, rows.map((_, row) => cell(row, at)?.ends ?? null)])
            : [[measure, options.map((_, at) => cell(0, at)?.ends ?? null)]]
        }
      />
      {others ? (
        <Rows
          label={measure}
          head={[others, ...options]}
          rows={rows.map(([label], row) => [label, ...options.map((_, at) => said(row, at))])}
        />
      ) : (
        <Rows
          label={measure}
          head={[axis, measure, "change"]}
          rows={options.map((option, at) => [option, cell(0, at)?.figure, cell(0, at)?.change])}
        />
      )}
    </>
  );
}

export const Coached = ({ tactic, isCurrent }: Advice & { isCurrent: boolean }) =>
  tactic ? (
    <div class="written">
      <pre>{tactic}</pre>
      <button disabled={!isCurrent} onClick={() => append(tactic)}>
        Add to my rules
      </button>
    </div>
  ) : null;

export const Priced = ({ grounds }: Pricing) => (
  <>
    {grounds.map(({ name, lines, prices }) => (
      <section key={name}>
        <h2>{name}</h2>
        <Notes lines={lines} />
        <Figures
          label="Chart of the change in wins for each tag"
          isChance
          labels={prices.map(({ tag }) => tag)}
          sets={[["change in wins", prices.map(({ ends }) => ends)]]}
        />
        <ul class="places">
          {prices.map(({ tag, text }) => (
            <li key={tag}>
              <b>{tag}</b>: <Quoted text={text} />
            </li>
          ))}
        </ul>
      </section>
    ))}
  </>
);
