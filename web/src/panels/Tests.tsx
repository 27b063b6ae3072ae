// The tests. The editor marks the rules that the open one fired, or else that any did.
import { useEffect, useState } from "preact/hooks";
import { useAnswer } from "../ui/answers";
import { Answered, Notes, PlaceLink, Places, Problems, Told } from "../ui/parts";
import { sound } from "../work/checked";
import { firedLines } from "../work/view";

const HOW =
  'A test fixes the dice and says what should happen. Start one with `test "what it shows":`; the tutorial has more.';

export function Tests() {
  const answer = useAnswer("panels.tests", sound.value?.draft);
  const [open, setOpen] = useState<string | null>(null);
  useEffect(() => {
    const all = answer.value ?? [];
    const chosen = all.filter(({ name }) => name === open);
    firedLines.value = (chosen.length ? chosen : all).flatMap(({ fired }) => fired);
    return () => void (firedLines.value = []);
  }, [answer.value, open]);
  return (
    <Answered answer={answer}>
      {(tests) => {
        const failed = tests.filter(({ passed }) => !passed);
        return (
          <>
            <h2 class={failed.length ? "failed" : "passed"} aria-live="polite">
              {tests.length
                ? `${tests.length - failed.length} passed, ${failed.length} failed`
                : "No tests yet"}
            </h2>
            <Notes lines={[tests.length ? "The rules that they fired are marked in the editor." : HOW]} />
            {[...failed, ...tests.filter(({ passed }) => passed)].map((test) => {
              const isOpen = open === test.name || (open === null && test === failed[0]);
              return (
                <div class="test" key={`${test.file} ${test.name}`}>
                  <button aria-expanded={isOpen} onClick={() => setOpen(isOpen ? "" : test.name)}>
                    <span class={test.passed ? "passed" : "failed"}>{test.passed ? "pass" : "fail"}</span>{" "}
                    {test.name}
                  </button>
                  <PlaceLink place={test} />
                  {test.note && <Notes lines={[test.note]} />}
                  {isOpen && (
                    <div class="inside">
                      <Problems problems={test.problems} />
                      <Places title="Rules that fired" places={test.fired} />
                      {!test.fired.length && (
                        <Notes
                          lines={["No rule was seen to fire. A test of odds is weighed, not watched."]}
                        />
                      )}
                      <Places title="Tags that never fired" places={test.unfired} />
                      {test.trace.lines.length > 0 && <h3>What happened</h3>}
                      <Told trace={test.trace} />
                    </div>
                  )}
                </div>
              );
            })}
          </>
        );
      }}
    </Answered>
  );
}
