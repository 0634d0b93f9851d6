// Draw the page from its data, and move about in it.

/** Turn the columns that describe some documents into one object for each. */
function readDocuments(columns) {
  return columns.id.map((_, row) => {
    const doc = Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column[row]]));
    doc.text = doc.parts.map((part) => (typeof part === "string" ? part : part[0])).join("");
    doc.label = doc.gold ?? doc.guess;
    doc.scored = scores?.against === "truth" ? doc.truth : doc.random ? doc.gold : null;
    return doc;
  });
}

function load(given) {
  data = given;
  ({ figures } = data);
  scores = figures?.scores;
  classNames = figures?.classes.map((found) => found.name) ?? data.classes;
  multilabel = (figures ?? data).multilabel;
  documents = readDocuments(data.documents);
  const shown = { next: figures, overview: figures, rules: figures?.rules.length, scores };
  Object.entries(shown).forEach(([id, has]) => (byId(id).hidden = !has));
  if (figures) [drawHeading, drawSteps, drawShares, drawCoverage, drawConfidence].forEach((draw) => draw());
  if (shown.rules) [drawRules, drawConflicts].forEach((draw) => draw());
  if (scores) {
    [drawHeadline, drawConfusion, drawCalibration, drawTradeOff, drawClassScores, drawSlices].forEach((draw) => draw());
  }
}

let reveal = () => {}; // the workbench shows only some sections at a time

function arrive(id) {
  reveal(id);
  const title = byId(id).querySelector("h2");
  title.tabIndex = -1;
  byId(id).scrollIntoView();
  if (id === "review") focusReview();
  else title.focus({ preventScroll: true });
}

/** Go to a section, perhaps with other filters. A link to "#id" would leave a notebook's frame. */
function goTo(id, wanted = filters) {
  const here = document.activeElement.closest("main section")?.id ?? history.state?.id;
  departures.push(document.activeElement);
  if (window === window.top) {
    history.replaceState({ id: here, filters, y: scrollY, focus: departures.length - 1 }, "");
    history.pushState({ id, filters: wanted }, "");
  }
  if (wanted !== filters) setFilters(wanted);
  arrive(id);
}

const departures = []; // what had the focus before each move

addEventListener("popstate", ({ state }) => {
  if (!state) return;
  setFilters(state.filters);
  if (state.y == null) return arrive(state.id);
  reveal(state.id);
  departures[state.focus]?.focus({ preventScroll: true });
  scrollTo(0, state.y);
});
