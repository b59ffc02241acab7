// Draws the page that the address names, again whenever the address or an answer changes.

import {byId, element, having, keyed} from "./dom.js";
import {drawState} from "./health.js";
import {PAGES} from "./pages.js";
import {drawPanel, forgetPanels} from "./panel.js";
import {patch} from "./patch.js";
import {addressOf, currentRoute} from "./route.js";
import {isAskingForToken} from "./sign_in.js";
import {PACES, allSources, follow, pulse} from "./sources.js";

// Requests start on this beat. Typing starts it anew, so a search is not sent at each letter.
const BEAT_MS = 300;
let beat = 0;

/** @type {Page | undefined} */
let pageInView;

/** @param {Page} current */
function drawMenu(current) {
  const listed = PAGES.filter((page) => page === current || (page.listed?.(pulse.answer) ?? true));
  patch(byId("menu"), listed.map((page) => keyed(page.path, having(
    {href: addressOf(page.path), "aria-current": page === current ? "page" : "false"},
    element("a", "", page.title)))));
}

/** @param {Page} page */
function turnTo(page) {
  forgetPanels();
  document.title = `${page.title} · bidgate`;
  byId("page").setAttribute("aria-label", page.title);
  // A screen reader then says where the link led.
  if (pageInView) byId("page").focus({preventScroll: true});
  scrollTo(0, 0);
  pageInView = page;
}

function draw() {
  drawState();
  if (isAskingForToken()) {
    follow([]);
    forgetPanels();
    patch(byId("page"), []);
    return;
  }
  const {path, query} = currentRoute();
  const page = PAGES.find((each) => each.path === path) ?? PAGES[0];
  if (page !== pageInView) turnTo(page);
  follow(page.panels.flatMap(({source, slow}) => {
    const wanted = source?.(query);
    return wanted ? [[wanted, slow ? PACES.slow : PACES.quick]] : [];
  }));
  drawMenu(page);
  patch(byId("page"), page.panels.map((panel) => drawPanel(panel, query)));
}

function awaitBeat() {
  clearTimeout(beat);
  beat = setTimeout(poll, BEAT_MS);
}

function poll() {
  for (const source of document.hidden ? [] : allSources()) {
    if (source.isDue()) source.refresh().then(draw);
  }
  awaitBeat();
}

function drawAndPoll() {
  draw();
  poll();
}

addEventListener("redraw", draw);
addEventListener("input", awaitBeat);
addEventListener("hashchange", drawAndPoll);
document.addEventListener("visibilitychange", drawAndPoll);
drawAndPoll();
