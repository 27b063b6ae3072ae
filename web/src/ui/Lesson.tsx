// A page of the manual, whose examples open in the editor.
import DOMPurify from "dompurify";
import { useEffect, useRef } from "preact/hooks";
import { start } from "../home";
import { startComparison } from "../panels/Lab";
import type { Lesson as Page } from "../protocol";
import { keep, look, open, project, visitor } from "../work/project";
import { lesson, show, showsRules, wantedLine } from "../work/view";

const slug = (title: string) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

const blocksOf = (page: Page, from: number, to: number) =>
  page.parts.slice(from, to + 1).flatMap(({ rules }) => rules ?? []);

/** Brings the reader's copy up to a part, keeping their changes; or else starts one. */
function reach(page: Page, at: number): void {
  const { lesson: [title, reached = -1] = [], changed, files } = project.value;
  if (title !== page.title || !changed || !Object.hasOwn(files, page.file)) {
    if (title === page.title && reached === at) return;
    open(
      visitor({
        title: page.title,
        files: { [page.file]: blocksOf(page, 0, at).join("\n") },
        lesson: [page.title, at],
      }),
    );
  } else if (reached < at) {
    const own = files[page.file] ?? "";
    // The reader may have typed a block in already.
    const fresh = blocksOf(page, reached + 1, at).filter(
      (block) => !own.includes(block.split("\n")[0] ?? ""),
    );
    keep(
      { lesson: [page.title, at], open: page.file },
      { [page.file]: [`${own.trimEnd()}\n`, ...fresh].join("\n") },
    );
  }
}

function tryPart(page: Page, at: number): void {
  const { rules, shown } = page.parts[at] ?? {};
  reach(
    page,
    page.parts.slice(0, at + 1).findLastIndex((part) => part.rules),
  );
  if (shown) {
    look({ scenario: shown.scenario, values: shown.values, seed: shown.seed });
    if (shown.vary) startComparison(shown.vary);
    return show(shown.panel);
  }
  const lines = project.value.files[page.file]?.split("\n") ?? [];
  wantedLine.value = { line: Math.max(1, lines.indexOf(rules?.split("\n")[0] ?? "") + 1), focus: false };
  show(/^test /m.test(rules ?? "") ? "tests" : /^scenario /m.test(rules ?? "") ? "story" : "book");
  showsRules.value = true;
}

export function openLesson(page: Page): void {
  lesson.value = page.title;
  tryPart(
    page,
    page.parts.findIndex((part) => part.rules),
  );
}

/** Links to the rest of the manual have nowhere to lead here, and become plain words. */
function Prose({ html }: { html: string }) {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const content = DOMPurify.sanitize(html, { RETURN_DOM_FRAGMENT: true });
    if (!content) return;
    for (const heading of content.querySelectorAll("h2, h3"))
      heading.id = `lesson-${slug(heading.textContent)}`;
    for (const block of content.querySelectorAll<HTMLElement>("pre, table")) block.tabIndex = 0;
    for (const link of content.querySelectorAll("a")) {
      const href = link.getAttribute("href") ?? "";
      const page = start.lessons.find(({ title }) => `${slug(title.split(":")[0] ?? "")}.md` === href);
      if (!page && !href.startsWith("#")) link.replaceWith(...link.childNodes);
      link.onclick = (event) => {
        event.preventDefault();
        if (page) openLesson(page);
        else document.getElementById(`lesson-${href.slice(1)}`)?.scrollIntoView();
      };
    }
    holder.current?.replaceChildren(content);
  }, [html]);
  return <div ref={holder} />;
}

export function Lesson() {
  const page = start.lessons.find(({ title }) => title === lesson.value);
  return page ? (
    <section class="lesson" aria-label="Lesson" key={page.title}>
      <div class="line">
        <h2>{page.title}</h2>
        <button onClick={() => (lesson.value = null)}>Close the lesson</button>
      </div>
      <div class="prose">
        {page.parts.map(({ html, rules, shown }, at) => (
          <div key={at}>
            <Prose html={html} />
            {(rules || shown) && (
              <button class="main" onClick={() => tryPart(page, at)}>
                {rules ? "Open this in the editor" : "See this live"}
              </button>
            )}
          </div>
        ))}
      </div>
    </section>
  ) : null;
}
