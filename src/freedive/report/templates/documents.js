// The sample of documents: search, filters, and the reason for each label.

const documents = data.documents.id.map((_, row) => {
  const doc = Object.fromEntries(Object.entries(data.documents).map(([name, column]) => [name, column[row]]));
  doc.text = doc.parts.map((part) => (typeof part === "string" ? part : part[0])).join("");
  doc.label = doc.gold ?? doc.guess;
  doc.scored = scores?.against === "truth" ? doc.truth : doc.random ? doc.gold : null;
  return doc;
});

const KIND_NAMES = {
  conflicting: "Conflicting",
  uncertain: "Uncertain",
  uncovered: "Uncovered",
  mislabelled: "Probably mislabelled",
  wrong: "Unlike the known label",
  gold: "Gold",
  agreed: "Covered, no conflict",
};

function isKind(doc, kind) {
  if (kind === "agreed") return doc.fired > 0 && !isKind(doc, "conflicting");
  return Boolean((doc.kinds >> data.kinds.indexOf(kind)) & 1);
}

const searchable = (text) => text.normalize("NFC").toLowerCase().replace(/[‘’]/g, "'").replace(/\s+/g, " ");

// What each filter keeps, and for those with no control of their own, how its chip reads.
const FILTERS = {
  search: { keeps: (doc, words) => (doc.folded ??= searchable(`${doc.id} ${doc.text}`)).includes(words) },
  kind: { keeps: isKind },
  label: { keeps: (doc, c) => doc.label.includes(c) },
  rules: {
    keeps: (doc, rules) => rules.every((rule) => doc.votes.some((vote) => vote[0] === rule)),
    chip: (rules) => rules.length > 1 && rules.map(ruleName).join(" and "),
  },
  cell: {
    keeps: (doc, [truth, guess]) => doc.scored?.[0] === truth && doc.guess[0] === guess,
    chip: ([truth, guess]) => `Truly ${classNames[truth]}, labelled ${classNames[guess]}`,
  },
  missed: {
    keeps: (doc, c) => doc.scored?.includes(c) && !doc.guess.includes(c),
    chip: (c) => `Truly ${classNames[c]}, but missed`,
  },
  given: {
    keeps: (doc, c) => doc.scored && !doc.scored.includes(c) && doc.guess.includes(c),
    chip: (c) => `Wrongly labelled ${classNames[c]}`,
  },
  bin: {
    keeps: (doc, b) => Math.min(Math.floor(10 * doc.confidence), 9) === b,
    chip: (b) => `${10 * b}–${10 * b + 10}% confident`,
  },
};
let filters = {};

function showDocuments(wanted) {
  filters = { ...wanted };
  drawFilters();
  goTo("documents");
}

function drawFilters() {
  const set = (name, value, redraw = drawDocuments) => {
    if (value === null) delete filters[name];
    else filters[name] = value;
    redraw();
  };
  const select = (title, name, entries, current, read) => el("select", {
    "aria-label": title,
    onchange: ({ target }) => set(name, target.value === "" ? null : read(target.value)),
  }, el("option", { value: "" }, `Any ${title.toLowerCase()}`),
  entries.map(([value, text]) => el("option", { value, selected: value === current }, text)));
  const kinds = Object.entries(KIND_NAMES).filter(([kind]) =>
    kind === filters.kind || !["wrong", "gold"].includes(kind) || documents.some((doc) => isKind(doc, kind)));
  const chips = Object.entries(filters).map(([name, value]) => {
    const text = FILTERS[name].chip?.(value);
    return text && el("button.chip", { title: "Remove this filter", onclick: () => set(name, null, drawFilters) }, named(text), " ×");
  });
  fill(byId("filters"),
    el("input", {
      type: "search", placeholder: "Search the excerpts and ids", "aria-label": "Search", value: filters.search,
      oninput: ({ target }) => set("search", searchable(target.value).trim()),
    }),
    filters.rules?.length > 1 ? null
      : select("Rule", "rules", figures.rules.map((rule, p) => [p, rule.name]), filters.rules?.[0], (p) => [+p]),
    select("Class", "label", [...classNames.entries()], filters.label, Number),
    select("Kind", "kind", kinds, filters.kind, String),
    chips);
  drawDocuments();
}

function drawDocuments() {
  const active = Object.entries(filters);
  const found = documents.filter((doc) => active.every(([name, value]) => FILTERS[name].keeps(doc, value)));
  const whole = documents.length === figures.documents;
  const sampled = ` This page holds ${number(documents.length)} of the ${number(figures.documents)}, with more than their share of hard cases.`;
  byId("found").textContent = `${counted(found.length, "document")} found.${whole ? "" : sampled}`;
  fill(byId("document-list"), pagedList(found, drawDocument, 20));
}

function quotation(doc, marked) {
  const draw = (part) => {
    if (typeof part === "string") return part;
    return marked ? el("mark", { title: ruleName(part[1]) }, part[0]) : part[0];
  };
  return el("p.text", { dir: "auto" }, doc.text.trim() ? doc.parts.map(draw) : el("em", {}, "This document is empty."));
}

function reason(doc) {
  const upheld = ([, c, negated]) => doc.guess.includes(c) !== Boolean(negated);
  const weight = (tenths) => el("b", {}, `${tenths < 0 ? "−" : "+"}${(Math.abs(tenths) / 10).toFixed(1)}`);
  const title = "What this adds to the log odds of the label over the runner-up";
  const chips = doc.votes.map((vote) => el(`span.tag${upheld(vote) ? "" : ".against"}`, { title },
    named(ruleName(vote[0])), ` says ${vote[2] ? "not " : ""}`, named(classNames[vote[1]]), " ",
    !figures.multilabel && weight(vote[3])));
  if (doc.fired > chips.length) chips.push(el("span.tag", {}, `${number(doc.fired - chips.length)} more`));
  const lead = doc.gold ? "Without its gold label it would be " : "Why ";
  const start = [lead, named(labelText(doc.guess))];
  if (!figures.multilabel) {
    const chip = (name, tenths) => el(`span.tag${tenths < 0 ? ".against" : ""}`, { title }, name, weight(tenths));
    chips.push(chip("the text ", doc.read), doc.prior !== 0 && chip("starting odds ", doc.prior));
    start.push(doc.gold ? ", not " : " and not ", named(classNames[doc.second]));
  } else {
    const unvoted = doc.guess.filter((c) => !doc.votes.some((vote) => vote[1] === c && !vote[2]));
    const byText = unvoted.filter((c) => classNames[c] !== figures.default);
    if (byText.length) chips.push(el("span.tag", {}, "the text says ", named(labelText(byText))));
    if (!chips.length) chips.push(el("span.tag", {}, "the text claims no other class"));
  }
  return el("p.reason", {}, el("span", {}, start, doc.fired ? ":" : ": no rule fires;"), chips);
}

function correction(doc) {
  if (figures.multilabel) return null;
  const current = answerOf(doc.key)?.labels[0];
  const onchange = ({ target }) => {
    setAnswer(doc.key, target.value === "" ? null : [+target.value], false);
    drawReview();
  };
  return el("select", { "aria-label": "Your label", onchange }, el("option", { value: "" }, "Correct it…"),
    classNames.map((name, value) => el("option", { value, selected: value === current }, name)));
}

function drawDocument(doc) {
  const agrees = doc.truth && labelText(doc.truth) === labelText(doc.label);
  return el("article.card", {},
    el("div.facts", {},
      el("b.label", {}, named(labelText(doc.label))),
      el("span", {}, doc.gold ? "gold" : `${percent(doc.confidence, 0)} confident`),
      doc.truth && el(`span.tag${agrees ? "" : ".bad"}`, {}, "truly ", named(labelText(doc.truth))),
      isKind(doc, "mislabelled") && el("span.tag.against", {}, doc.gold || doc.truth ? "check the known label" : "the text disagrees"),
      el("small.id", {}, named(doc.id)),
      correction(doc)),
    quotation(doc, true),
    reason(doc));
}
