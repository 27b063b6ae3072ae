// The rulebook and the cards, as `rondel doc` writes them, in a frame where no script can run.
import { useRef, useState } from "preact/hooks";
import { useAnswer } from "../ui/answers";
import { Answered, Check, Switch } from "../ui/parts";
import { sound } from "../work/checked";
import { download } from "../work/transfer";

const PAGES = { "index.html": "Rulebook", "cards.html": "Cards" };
type Page = keyof typeof PAGES;

export function Book() {
  const [page, setPage] = useState<Page>("index.html");
  const [everything, setEverything] = useState(false);
  const [unfolded, setUnfolded] = useState(false);
  const answer = useAnswer("panels.book", sound.value && { ...sound.value.draft, everything, unfolded });
  const frame = useRef<HTMLIFrameElement>(null);
  const scrolled = useRef({ page, top: 0 });

  /** The frame has no address of its own, so its links are followed here. */
  function loaded() {
    const inner = frame.current?.contentWindow;
    if (scrolled.current.page === page) inner?.scrollTo(0, scrolled.current.top);
    inner?.addEventListener("scroll", () => (scrolled.current = { page, top: inner.scrollY }));
    inner?.addEventListener("click", (event) => {
      const link = (event.target as Element).closest("a");
      if (!link) return;
      event.preventDefault();
      const [file = "", id = ""] = (link.getAttribute("href") ?? "").split("#");
      if (file in PAGES) setPage(file as Page);
      else inner.document.getElementById(decodeURIComponent(id))?.scrollIntoView();
    });
  }
  const text = answer.value?.files[page];
  return (
    <>
      <div class="fields">
        <Switch label="Page" options={PAGES} value={page} onChange={setPage} />
        <Check label="with the whole game" checked={everything} onChange={setEverything} />
        <Check label="with the source" checked={unfolded} onChange={setUnfolded} />
        <span class="gap" />
        <button disabled={!text} onClick={() => frame.current?.contentWindow?.print()}>
          Print
        </button>
        <button disabled={!text} onClick={() => download(page, text ?? "")}>
          Download
        </button>
      </div>
      <Answered answer={answer}>
        {() => (
          <iframe
            ref={frame}
            title={PAGES[page]}
            sandbox="allow-same-origin allow-modals"
            srcdoc={text}
            onLoad={loaded}
          />
        )}
      </Answered>
    </>
  );
}
