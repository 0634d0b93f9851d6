// Start the workbench, and follow the server's state.

const VIEWS = { Explore: "start", Rules: "editor", Review: "review", Results: "next" };
const tabs = Object.entries(VIEWS).map(([name, id]) => el("button", { onclick: () => goTo(id) }, name));
let staleDocuments = false;

reveal = (id) => {
  const { view } = byId(id ?? "start").dataset;
  document.querySelectorAll("section").forEach((section) => section.classList.toggle("away", section.dataset.view !== view));
  tabs.forEach((tab) => tab.setAttribute("aria-current", tab.textContent === view));
  if (view === "Review" && position === queue.length) move(position);
  if (view === "Explore" && staleDocuments) drawFilters();
  staleDocuments &&= view !== "Explore";
};

/** Draw a new fit. What the person is in the middle of stays as it is. */
function drawFit(given) {
  const [before, ruled] = [classNames, filters.rules?.map(ruleName)];
  load(given ?? { classes: state.classes.map((found) => found.name), multilabel: state.multilabel, kinds: [], documents: { id: [] } });
  const reordered = JSON.stringify(before) !== JSON.stringify(classNames);
  if (reordered || !figures) filters = filters.search ? { search: filters.search } : {};
  else if (ruled) filters.rules = ruled.map((name) => figures.rules.findIndex((rule) => rule.name === name));
  if (filters.rules?.includes(-1)) delete filters.rules;
  if (!figures) fill(document.querySelector("h1"), counted(state.documents, state.unit));
  fill(byId("about"), state.held < state.documents
    && `The figures are of a sample of ${number(state.held)}. Export labels all ${number(state.documents)}.`);
  staleDocuments = !reordered && (byId("documents").matches(".away, :focus-within") || !getSelection().isCollapsed);
  if (!staleDocuments) drawFilters();
  if (reordered) queue.forEach((doc) => delete doc.likely);
  if (reordered) drawReview();
  tabs[2].disabled = !classNames.length;
  tabs[3].disabled = !figures;
}

async function follow() {
  for (;;) {
    const reply = await call("state", { version: state.version, fit: state.fit });
    if (!reply) continue;
    if (reply.error) {
      failure = reply.error;
      return drawStatus();
    }
    const isNew = reply.state.fit !== state.fit;
    ({ state } = reply);
    if (state.gold) gold = new Map(state.gold);
    if (isNew) drawFit(reply.data);
    [drawStatus, drawClasses, drawEditor, drawReviewTools].forEach((draw) => draw());
    if (!byId("document-list").matches(":focus-within")) drawCorrections();
  }
}

document.querySelector("nav div").append(...tabs);
document.querySelector("nav").append(el("div.status", {}, statusText, undoButton, exportButton));
reveal("start");
follow();
drawThemes();
