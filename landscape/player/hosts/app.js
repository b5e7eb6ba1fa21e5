// The app: one shell for all of Streamlit's pages, whose scripts each give its player a place.

import { CATALOGUES } from "../catalogues.js";
import { startLanguage } from "../language.js";
import { pushAddress } from "../shell/address.js";
import { Shell } from "../shell/shell.js";
import { Server } from "../sources/server.js";
import { Socket } from "../sources/socket.js";
import { folder } from "../sources/stored.js";
import { unpack } from "../sources/wire.js";

/** The path of the server's routes, and that of the opening page, behind any proxy. */
const ROUTES = new URL("..", folder).pathname.slice(0, -1);
const HOME = new URL("../..", folder).pathname;
/** A script that has shown no stage for this long after it began has none. */
const STAGE_WAIT_MS = 1000;

startLanguage(CATALOGUES);

/** @type {Shell | undefined} */
let shell;
/** The page whose script Streamlit last ran. */
let running = "";
/** The pages that Streamlit has been sent to since it was last at rest. @type {Set<string>} */
const asked = new Set();
/** The running script's element for the player. @type {HTMLElement | undefined} */
let slot;
/** Where the player waits between two scripts, so that it never leaves the screen. @type {HTMLElement | undefined} */
let holder;

/** @param {string} page */
const addressOf = (page) => HOME + (page === "race" ? "" : encodeURIComponent(page));
/** @param {{pathname: string}} address */
const pageOf = ({ pathname }) => decodeURIComponent(pathname.slice(HOME.length)) || "race";
const addressed = () => pageOf(location);
/** Streamlit runs the address's script when it hears this, and the shell enters that page. */
const announce = () => dispatchEvent(new PopStateEvent("popstate"));

// Streamlit pushes its own page's address whenever a run ends elsewhere. That happens after Back
// during a run or a lost connection, and would undo Back and drop every entry ahead of it.
history.pushState = (_, __, address) => {
  const page = pageOf(new URL(String(address), location.href));
  if (shell && (shell.page !== running || (page !== running && asked.has(page)))) return;
  pushAddress(String(address));
  // A script has changed the page or the query.
  shell?.enter();
};

/** The main script calls this on each of its runs. @param {StreamlitPart} part */
export function mountSidebar({ parentElement, data }) {
  /** @type {AppSetup} */
  const setup = unpack(data);
  running = setup.page;
  shell ??= start(setup);
  shell.host.pages = setup.pages;
  if (shell.sidebar.parentNode !== parentElement) parentElement.append(shell.sidebar);
  if (!setup.pages.some(({ name }) => name === shell?.page)) {
    history.replaceState(null, "", addressOf(running));
    shell.enter();
  }
  if (running === shell.page) setTimeout(() => running === shell?.page && place(), STAGE_WAIT_MS);
  shell.changed();
}

/** @param {StreamlitPart} part */
export function mountHolder({ parentElement }) {
  holder = parentElement;
  showHolder();
}

/** A page's own script calls this. @param {StreamlitPart} part */
export function mountStage({ parentElement }) {
  slot = parentElement;
  place();
}

/** @param {HTMLElement} [parent] */
function place(parent = slot) {
  const element = shell?.player.element;
  if (!parent?.isConnected) element?.remove();
  else if (element && element.parentNode !== parent) {
    const focused = document.activeElement;
    parent.append(element);
    if (focused instanceof HTMLElement && element.contains(focused))
      focused.focus({ preventScroll: true });
    shell?.restoreScroll();
  }
  showHolder();
}

function showHolder() {
  const row = holder?.closest("[data-testid=stElementContainer]");
  if (row instanceof HTMLElement) row.style.display = holder?.firstChild ? "" : "none";
}

/** @param {AppSetup} setup */
function start(setup) {
  const started = new Shell({
    app: { ...setup, routes: ROUTES },
    page: addressed,
    pages: setup.pages,
    addressOf,
    connect: (shell) => new Server(shell, (server) => new Socket(`${ROUTES}/socket`, server)),
    go(address) {
      pushAddress(address);
      announce();
    },
    chosen: closeSidebarOnAPhone,
  });
  history.replaceState(history.state, "", addressOf(setup.page) + location.search);
  // Before Streamlit's own listener, which takes the last script's elements away.
  addEventListener("popstate", () => addressed() !== running && place(holder), true);
  addEventListener("popstate", () => asked.add(addressed()));
  // Streamlit misses a change of page while it has no connection.
  const app = document.querySelector("[data-testid=stApp]");
  const connected = () => app?.getAttribute("data-test-connection-state") === "CONNECTED";
  const catchUp = new MutationObserver(() => connected() && started.page !== running && announce());
  const atRest = () => app?.getAttribute("data-test-script-state") === "notRunning";
  const caughtUp = new MutationObserver(
    () => atRest() && started.page === running && asked.clear(),
  );
  if (app) catchUp.observe(app, { attributeFilter: ["data-test-connection-state"] });
  if (app) caughtUp.observe(app, { attributeFilter: ["data-test-script-state"] });
  // Each run of a script sets the tab's title again.
  new MutationObserver(() => {
    if (document.title !== started.navigation.title) document.title = started.navigation.title;
  }).observe(document.head, { childList: true, subtree: true });
  started.enter();
  queueMicrotask(() => place());
  return started;
}

/** There it covers the page. */
function closeSidebarOnAPhone() {
  const close = document.querySelector("[data-testid=stSidebarCollapseButton] button");
  const open = !document.querySelector("[data-testid=stExpandSidebarButton]");
  if (innerWidth < 768 && open && close instanceof HTMLElement) close.click();
}
