// The next steps, and the charts of class shares, coverage and confidence.

function drawSteps() {
  document.querySelectorAll(".steps li").forEach((item, position) => {
    const text = item.querySelector("span");
    const pieces = text.textContent.split(/`((?:--gold|balance|freedive suggest))`/);
    fill(text, pieces.map((piece, i) => (i % 2 ? el("code", {}, piece) : piece)));
    const see = figures.next_steps[position];
    const onclick = () => (see.section ? goTo(see.section) : showDocuments(see));
    item.append(el("button", { onclick }, see.section === "review" ? "Start" : "Show"));
  });
}

const ofAll = (documents) => [
  el("small", {}, number(documents)), percent(documents / figures.documents),
];

function drawShares() {
  const classes = figures.classes.map((found, label) => ({ ...found, label }));
  classes.sort((a, b) => b.documents - a.documents);
  const draw = ({ name, documents, label }) =>
    barRow(named(name), documents / (classes[0].documents || 1), ofAll(documents),
      () => showDocuments({ label }));
  const list = pagedList(classes, draw, 6);
  list.className = "tall";
  byId("shares").append(list);
  if (figures.unlabelled) {
    byId("shares").append(note(`${counted(figures.unlabelled, "document")} with no class.`));
  }
}

function drawCoverage() {
  const { documents, covered, conflicted } = figures;
  const parts = [
    [figures.multilabel ? "Rules fire" : "Rules agree", covered - conflicted, "agreed", "accent"],
    ["Rules conflict", conflicted, "conflicting", "warm"],
    ["No rule fires", documents - covered, "uncovered", "grey"],
  ];
  byId("coverage").append(...parts.map(([name, size, kind, tone]) =>
    barRow(el("span", {}, name), size / documents, ofAll(size), () => showDocuments({ kind }), tone)));
}

function drawConfidence() {
  const bins = figures.confidence;
  const most = Math.max(1, ...bins.map((bin) => bin.covered + bin.uncovered));
  const chart = binChart(counted(most, "document"), (b) => {
    const { covered, uncovered } = bins[b];
    const title = `${10 * b}–${10 * b + 10}% confident: ${counted(covered + uncovered, "document")}`;
    const block = (tone, size) => el(`i.${tone}`, { style: { height: `${(100 * size) / most}%` } });
    const options = { title, "aria-label": title, onclick: () => showDocuments({ bin: b }) };
    return el("button", options, block("grey", uncovered), block("accent", covered));
  });
  byId("confidence").append(chart, legend(["accent", "With a vote"], ["grey", "Text only"]));
}
