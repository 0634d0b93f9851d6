// The heading, the next steps, and the charts of coverage and confidence.

function drawHeading() {
  const unit = (figures.split ?? "documents").slice(0, -1);
  const counts = [
    counted(figures.documents, unit), counted(figures.rules.length + figures.unlisted, "rule"), counted(classNames.length, "class", "classes"),
  ];
  fill(document.querySelector("h1"), counts.map((text) => text.replace(" ", "\u00a0")).join(", "));
  const { gold, teacher, sure } = data.words;
  fill(byId("notes"), [...figures.notes, gold, teacher, sure].filter(Boolean).map((text) => note(text)));
}

function drawSteps() {
  fill(document.querySelector(".steps"), figures.next_steps.map(({ title, text, see }) => {
    const pieces = text.split(/`((?:balance|classes|freedive suggest))`/);
    const onclick = () => (see.section ? goTo(see.section) : showDocuments(see));
    return el("li", {},
      el("p", {}, el("b", {}, title), " ", el("span", {}, pieces.map((piece, i) => (i % 2 ? el("code", {}, piece) : piece)))),
      el("button", { onclick }, see.section === "review" ? "Start" : "Show"));
  }));
}

const ofAll = (documents) => [
  el("small", {}, number(documents)), percent(documents / figures.documents),
];

function drawCoverage() {
  const { documents, covered, conflicted } = figures;
  const parts = [
    [figures.multilabel ? "Rules fire" : "Rules agree", covered - conflicted, "agreed", "accent"],
    ["Rules conflict", conflicted, "conflicting", "warm"],
    ["No rule fires", documents - covered, "uncovered", "grey"],
  ];
  card("coverage", ["Coverage", el("span", {}, percent(figures.coverage))], parts.map(([name, size, kind, tone]) =>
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
  card("confidence", "Confidence", chart, legend(["accent", "With a vote"], ["grey", "Text only"]));
}
