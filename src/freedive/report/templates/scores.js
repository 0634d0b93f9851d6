// Scores beside majority vote's, the confusion matrix, calibration, classes and slices.

const accuracyName = () => (multilabel ? "Exact match" : "Accuracy");
const MAX_NUMBERED = 12; // classes whose matrix has room for numbers
const MAX_DRAWN = 100; // classes whose matrix is drawn at all

function drawHeadline() {
  const figure = (title, ours, theirs, about) => el("div.card", {},
    el("h3", {}, title),
    el("p.versus", {}, el("b", {}, percent(ours)), el("span", {}, "majority vote ", el("b", {}, percent(theirs)))),
    note(about));
  const { covered } = scores;
  fill(byId("about-scores"),
    `On ${data.words.basis}. The rules cover ${percent(covered.documents / scores.documents)} of them. ${data.words.majority}`);
  fill(byId("headline"),
    figure(accuracyName(), scores.accuracy, scores.majority_accuracy,
      `Of ${counted(scores.documents, "document")}. 95% interval: ${span(scores.accuracy_interval)}.`),
    figure("Macro F1", scores.macro_f1, scores.majority_macro_f1, "Each class that occurs counts equally."),
    figure("Where a rule fires", covered.accuracy, covered.majority_accuracy,
      `${accuracyName()} on ${counted(covered.documents, "document")}.`));
}

function matrix() {
  const size = classNames.length;
  const numbered = size <= MAX_NUMBERED;
  const cell = ([truth, guess, documents]) => {
    const title = `${counted(documents, "document")}: truly ${classNames[truth]}, labelled ${classNames[guess]}`;
    const strength = Math.sqrt(documents / scores.classes[truth].documents);
    return el(`button.cell.${truth === guess ? "hit" : "miss"}${strength > 0.75 ? ".strong" : ""}`, {
      title,
      "aria-label": title,
      style: { "grid-area": `${truth + 2} / ${guess + 2}`, "--strength": `${15 + 85 * strength}%` },
      onclick: () => showDocuments({ cell: [truth, guess] }),
    }, numbered && number(documents));
  };
  const upright = size <= 4 ? "" : ".upright";
  const names = classNames.flatMap((name, c) => [
    el("span.true", { style: { "grid-area": `${c + 2} / 1` } }, named(name)),
    el(`span.given${upright}`, { style: { "grid-area": `1 / ${c + 2}` } }, named(name)),
  ]);
  const grid = el(`div.matrix${numbered ? "" : ".dense"}`, { style: { "--size": size } },
    el("span.ground"), names, scores.confusion.map(cell));
  return el("div.scroll", {}, grid);
}

function drawConfusion() {
  if (multilabel) return card("confusion");
  byId("confusion").parentNode.classList.toggle("stacked", classNames.length > 6);
  card("confusion", "Confusion", classNames.length <= MAX_DRAWN
    && [note("Rows are true classes, and columns the labels given. A cell opens its documents."), matrix()]);
  if (classNames.length <= MAX_NUMBERED) return;
  const mistakes = scores.confusion.filter(([truth, guess]) => truth !== guess);
  const draw = ([truth, guess, documents]) =>
    barRow(el("span.pair", {}, named(classNames[truth]), el("em", {}, " labelled "), named(classNames[guess])),
      documents / mistakes[0][2], number(documents), () => showDocuments({ cell: [truth, guess] }), "warm");
  byId("confusion").append(heading("Commonest mistakes"), pagedList(mistakes, draw, 6));
}

function drawCalibration() {
  const chart = binChart("100% right", (b) => {
    const bin = scores.calibration.find((found) => Math.round(10 * found.from) === b);
    if (!bin) return el("span");
    const title = `${percent(bin.confidence)} confident, ${percent(bin.accuracy)} right, on ${counted(bin.documents, "document")}`;
    return el("button", { title, "aria-label": title, onclick: () => showDocuments({ scoredBin: b }) },
      el("i.accent", { style: { height: `${100 * bin.accuracy}%` } }),
      el("i.ink.level", { style: { bottom: `${100 * bin.confidence}%` } }));
  });
  card("calibration", "Calibration",
    note("How often the labels are right, by their confidence. A column that falls short of its line is overconfident."),
    chart, legend(["accent", "Share right"], ["ink.thin", "Confidence"]));
}

function drawTradeOff() {
  const points = figures.trade_off.map(({ kept, precision, interval: [low, high], threshold }) => ({
    x: kept, y: precision, low, high,
    title: `From ${percent(threshold, 0)} confident: ${percent(kept, 0)} kept, ${percent(precision)} right`,
  }));
  if (points.length < 2) return card("trade-off");
  const bottom = Math.floor(10 * Math.min(...points.map((point) => point.low))) / 10;
  const ends = [`The surest ${percent(points[0].x, 0)}`, `${percent(points.at(-1).x, 0)} kept`];
  card("trade-off", "Precision against the share kept",
    note("How often the labels are right if only the surest are kept, with 95% intervals. ", data.words.sure),
    lineChart(points, ends, [bottom, 1], "Share right"));
}

function drawClassScores() {
  const mistakes = (title, value, filter) => ({
    title,
    value,
    draw: (c) => (value(c) ? link(number(value(c)), () => showDocuments({ [filter]: c.label })) : "0"),
  });
  card("class-scores", "By class", table(scores.classes.map((found, label) => ({ ...found, label })), [
    { title: "True class", text: true, value: (c) => c.name, draw: (c) => named(c.name) },
    { title: "Documents", value: (c) => c.documents, draw: (c) => number(c.documents) },
    mistakes("Missed", (c) => c.documents - c.right, "missed"),
    mistakes("Wrongly given", (c) => c.labelled - c.right, "given"),
    { title: "Precision", value: (c) => c.precision },
    { title: "Recall", value: (c) => c.recall },
    { title: "F1", value: (c) => c.f1 },
    { title: "Majority vote’s F1", value: (c) => c.majority_f1 },
  ], 12));
}

function drawSlices() {
  if (!scores.slices.length) return card("slices");
  const holder = el("div");
  const draw = ({ name, values }) => fill(holder, table(values, [
    { title: name, text: true, value: (v) => v.value, draw: (v) => named(v.value || "(empty)") },
    { title: "Documents", value: (v) => v.documents, draw: (v) => number(v.documents) },
    { title: accuracyName(), value: (v) => v.accuracy },
    { title: "95% interval", value: (v) => v.accuracy_interval[0], draw: (v) => span(v.accuracy_interval) },
    { title: "Majority vote", value: (v) => v.majority_accuracy },
  ], 12));
  const onchange = (event) => draw(scores.slices[event.target.value]);
  const options = scores.slices.map(({ name, column }, value) =>
    el("option", { value }, column ? `Column ${name}` : name));
  card("slices", "By slice", el("select", { "aria-label": "Slice by", onchange }, options), holder);
  draw(scores.slices[0]);
}
