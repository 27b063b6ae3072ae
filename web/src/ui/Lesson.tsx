// A page of the manual, whose examples open in the editor.
import DOMPurify from "dompurify";
import { useEffect, useRef } from "preact/hooks";
import { start } from "../home";
import { prepareComparison } from "../panels/Lab";
import type { Lesson as Page } from "../protocol";
import { look, open, project, visitor } from "../work/project";
import { lesson, show, showsRules, wantedLine } from "../work/view";

const slug = (title: string) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

/** All the rules up to a part, as new work, so that nothing of the reader's is replaced. */
function openPart(page: Page, at: number): void {
  const blocks = page.parts.slice(0, at + 1).flatMap(({ rules }) => rules ?? []);
  open(visitor({ title: page.title, files: { [page.file]: blocks.join("\n") }, lesson: [page.title, at] }));
  wantedLine.value = { line: [...blocks.slice(0, -1), ""].join("\n").split("\n").length, focus: false };
}

function tryPart(page: Page, at: number): void {
  const { rules, shown } = page.parts[at] ?? {};
  const [title, reached = -1] = project.value.lesson ?? [];
  const needed = page.parts.slice(0, at + 1).findLastIndex((part) => part.rules);
  if (rules || title !== page.title || reached < needed) openPart(page, needed);
  if (rules?.includes("\ntest ") || rules?.startsWith("test ")) show("tests");
  showsRules.value = true;
  if (!shown) return;
  look({ scenario: shown.scenario, values: shown.values, seed: shown.seed });
  if (shown.vary) prepareComparison(shown.vary);
  show(shown.panel);
}

export function openLesson(page: Page): void {
  lesson.value = page.title;
  openPart(
    page,
    page.parts.findIndex((part) => part.rules),
  );
  showsRules.value = true;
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
