// Lets the stages of a Streamlit page ask for their reruns one at a time, and only between runs.
// Streamlit drops the unsent end of a run if a fragment asks just then, and of two fragments that
// ask in one task it reruns only the first.

const STATE = "data-test-script-state";
/** A stage that the script no longer draws is never answered. */
const ANSWER_MS = 1000;

let queue = Promise.resolve();

/**
 * Calls `ask` in its turn. The turn lasts until the promise that it returns is kept.
 * @param {() => Promise<void>} ask
 */
export function inTurn(ask) {
  const late = () => new Promise((resolve) => setTimeout(resolve, ANSWER_MS));
  queue = queue
    .then(betweenRuns)
    .then(() => Promise.race([ask(), late()]))
    .then(() => {}, reportError);
}

/** @returns {Promise<void>} */
function betweenRuns() {
  const app = document.querySelector("[data-testid=stApp]");
  return new Promise((resolve) => {
    const look = () => {
      if (/^(running|rerunRequested)$/.test(app?.getAttribute(STATE) ?? "")) return;
      observer.disconnect();
      resolve();
    };
    const observer = new MutationObserver(look);
    if (app) observer.observe(app, { attributeFilter: [STATE] });
    look();
  });
}
