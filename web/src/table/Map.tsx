// The map, drawn. It is for the pointer: all that can be done on it can also be done in the question beside
// it.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Ground, Marker, Space } from "../protocol";
import { Switch } from "../ui/parts";

const MARGIN = 3;
const MOST_CELLS = 4000;
const HEX = Math.sqrt(3) / 2;

export interface Offer {
  space: Space;
  label: string;
  /** Spaces that take a further kind of move are paler. */
  isFar: boolean;
  go: () => void;
}
interface Props {
  ground: Ground;
  offers: Offer[];
  acting: number | null;
  targets: Set<number | null>;
  onTarget: (thing: number) => void;
}

const VIEWS = { fight: "The fight", moves: "Every move", close: "Close up" };
const CLOSE_PIXELS = 36;

function grow(
  box: Record<"left" | "top" | "right" | "bottom", number>,
  points: Space[],
  margin: number,
): void {
  for (const [x, y] of points) {
    [box.left, box.right] = [Math.min(box.left, x - margin), Math.max(box.right, x + margin)];
    [box.top, box.bottom] = [Math.min(box.top, y - margin), Math.max(box.bottom, y + margin)];
  }
}

export function Map({ ground, offers, acting, targets, onTarget }: Props) {
  const isHex = ground.grid === "hex";
  const centre = ([x, y]: Space): Space => (isHex ? [x + y / 2, y * HEX] : [x, y]);
  const outline = (space: Space) =>
    `M${centre(space).join()}` + (isHex ? "m0-.577l.5.289v.577l-.5.289l-.5-.289v-.577z" : "m-.5-.5h1v1h-1z");

  const [view, setView] = useState<keyof typeof VIEWS>("fight");
  // The view of the fight only ever grows, so that nothing slides about under the pointer.
  const fight = useRef({ left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity }).current;
  for (const { spaces, role } of ground.markers)
    grow(fight, spaces.map(centre), role === "ground" ? 1 : MARGIN);
  const box = { ...fight };
  if (view !== "fight")
    grow(
      box,
      offers.map(({ space }) => centre(space)),
      0,
    );
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const [outer, token] = [frame.current, frame.current?.querySelector(".acting")];
    if (!outer || !token) return;
    const [whole, { x, y }] = [outer.getBoundingClientRect(), token.getBoundingClientRect()];
    outer.scrollBy(x - whole.x - whole.width / 2, y - whole.y - whole.height / 2);
  }, [view, acting]);
  const [width, height] = [box.right - box.left + 1, box.bottom - box.top + 1];
  const cells: Space[] = [];
  if (ground.grid !== "gridless" && width * height < MOST_CELLS) {
    const rise = isHex ? HEX : 1;
    for (let row = 0; row <= height / rise + 2; row++) {
      const y = Math.floor(box.top / rise) - 1 + row;
      const first = Math.floor(box.left - (isHex ? y / 2 : 0)) - 1;
      for (let column = 0; column <= width + 2; column++) cells.push([first + column, y]);
    }
  }

  const Label = ({ space, text }: { space: Space; text: string }) => (
    // Browsers refuse to draw letters as small as a cell's own units would make them.
    <text transform={`translate(${centre(space).join()}) scale(.02)`}>{text}</text>
  );
  function Token({ thing, spaces, towards, mark, role }: Marker) {
    const [dx, dy] = towards ? centre(towards) : [0, 0];
    const isTarget = targets.has(thing.id);
    return (
      <g
        class={`token ${role} ${isTarget ? "target" : ""} ${thing.id === acting ? "acting" : ""}`}
        onClick={() => isTarget && onTarget(thing.id)}
      >
        <title>{thing.name}</title>
        {spaces.slice(0, 100).map((space) => (
          <g key={space.join()} transform={`translate(${centre(space).join()})`}>
            {(dx || dy) && role !== "out" ? (
              <path d="M.56 0L.28-.22V.22z" transform={`rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`} />
            ) : null}
            <circle class="ring" r=".47" />
            <circle r=".36" />
            <Label space={[0, 0]} text={mark} />
          </g>
        ))}
      </g>
    );
  }
  const scenery = ground.markers.filter(({ role }) => role === "ground");
  const tokens = ground.markers
    .filter(({ role }) => role !== "ground")
    .sort((a, b) => +(b.role === "out") - +(a.role === "out"));
  const legends = [...new Set(scenery.map(({ mark, legend }) => `${mark} ${legend}`))];
  const tint = (legend: string) => ({
    "--tint": `var(--series-${[5, 1, 3, 2, 4][legends.indexOf(legend) % 5]})`,
  });
  const said = tokens.map(({ thing, spaces }) => `${thing.name} at ${spaces[0]?.join(", ")}`).join("; ");
  return (
    <figure class="map">
      <div class={`frame ${view}`} ref={frame} tabIndex={view === "close" ? 0 : -1}>
        <svg
          style={{ width: view === "close" ? `${width * CLOSE_PIXELS}px` : "" }}
          role="img"
          aria-label={`The map. ${said}.`}
          viewBox={[box.left - 0.5, box.top - 0.5, width, height].join(" ")}
        >
          <path class="grid" d={cells.map(outline).join("")} />
          {scenery.map(({ thing, spaces, mark, legend }) => (
            <g
              key={thing.id}
              style={tint(`${mark} ${legend}`)}
              class={`scenery ${targets.has(thing.id) ? "target" : ""}`}
              onClick={() => targets.has(thing.id) && onTarget(thing.id)}
            >
              <title>{legend}</title>
              <path d={spaces.map(outline).join("")} />
              {spaces.slice(0, MOST_CELLS).map((space) => Label({ space, text: mark }))}
            </g>
          ))}
          {offers.slice(0, MOST_CELLS).map(({ space, label, isFar, go }) => (
            <path
              key={space.join()}
              class={`offer ${isFar ? "far" : ""}`}
              data-space={space.join()}
              d={outline(space)}
              onClick={go}
            >
              <title>{label}</title>
            </path>
          ))}
          {tokens.map(Token)}
        </svg>
      </div>
      <figcaption class="fields">
        <span class="note">
          {legends.map((legend) => (
            <span key={legend} class="legend" style={tint(legend)}>
              {legend}
            </span>
          ))}
        </span>
        <span class="gap" />
        <Switch label="View" options={VIEWS} value={view} onChange={setView} />
      </figcaption>
    </figure>
  );
}
