// The sample of documents: search, filters, and the reason for each label.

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

const binOf = (doc) => Math.min(Math.floor(10 * doc.confidence), 9);

// What each filter keeps, and for those with no control of their own, how its chip reads.
const FILTERS = {
  search: { keeps: (doc, words) => (doc.folded ??= searchable(`${doc.id} ${doc.text}`)).includes(words) },
  kind: { keeps: isKind },
  label: { keeps: (doc, c) => doc.label?.includes(c) },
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
    keeps: (doc, b) => !doc.gold && binOf(doc) === b,
    chip: (b) => `${10 * b}–${10 * b + 10}% confident`,
  },
  scoredBin: {
    keeps: (doc, b) => doc.scored && binOf(doc) === b,
    chip: (b) => `Scored, and ${10 * b}–${10 * b + 10}% confident`,
  },
};
let filters = {};

// The workbench has the whole corpus at hand, so it finds documents in its own way.
let findDocuments = () => {
  const whole = documents.length === figures.documents;
  const about = ` This page holds ${number(documents.length)} of the ${number(figures.documents)}, with more than their share of hard cases.`;
  const found = documents.filter(passes);
  return { found, count: found.length, about: whole ? "" : about };
};
let documentTools = () => null;
let ruleTools = () => null;

const passes = (doc) => Object.entries(filters).every(([name, value]) => FILTERS[name].keeps(doc, value));
const showDocuments = (wanted) => goTo("documents", { ...wanted });

function setFilters(wanted) {
  filters = { ...wanted };
  drawFilters();
}

function drawFilters() {
  const set = (name, value, redraw = drawDocuments) => {
    if (value === null || value === "") delete filters[name];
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
      type: "search", placeholder: "Search the texts and ids", "aria-label": "Search", value: filters.search,
      oninput: ({ target }) => set("search", searchable(target.value).trim()),
    }),
    figures?.rules.length > 0 && !(filters.rules?.length > 1)
      && select("Rule", "rules", figures.rules.map((rule, p) => [p, rule.name]), filters.rules?.[0], (p) => [+p]),
    classNames.length > 0 && select("Class", "label", [...classNames.entries()], filters.label, Number),
    Boolean(figures) && select("Kind", "kind", kinds, filters.kind, String),
    chips);
  drawDocuments();
}

let lastAsked = 0;

async function drawDocuments() {
  const asked = ++lastAsked;
  fill(byId("definitions"), (filters.rules ?? []).map((position) => figures.rules[position]).map((rule) =>
    el("p.definition", {}, el("b", {}, named(rule.name)), " votes for ", named(rule.labels), ", by ", named(rule.definition), ruleTools(rule))));
  const { found, count, about } = await findDocuments();
  if (asked !== lastAsked) return;
  byId("found").textContent = `${counted(count, "document")} found.${about}`;
  fill(byId("document-list"), pagedList(found, drawDocument, 20));
}

/** Return a flag for each character of a text, for whether it is in the searched words. */
function searchedIn(text) {
  const flags = new Uint8Array(text.length);
  const pattern = filters.search?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+");
  for (const found of pattern ? text.matchAll(new RegExp(pattern, "gi")) : []) {
    flags.fill(1, found.index, found.index + found[0].length);
  }
  return flags;
}

/** Quote a document. Where the list is of some rules' documents, other rules' words are muted. */
function quotation(doc, marked) {
  const flags = searchedIn(marked ? doc.text : "");
  let at = 0;
  const searched = (text) => {
    const [own, pieces] = [flags.subarray(at, (at += text.length)), []];
    for (let start = 0, end; start < text.length; start = end) {
      end = own.indexOf(own[start] ? 0 : 1, start);
      if (end < 0) end = text.length;
      pieces.push(own[start] ? el("mark.sought", {}, text.slice(start, end)) : text.slice(start, end));
    }
    return pieces;
  };
  const draw = (part) => {
    if (typeof part === "string") return searched(part);
    const [text, rules] = part;
    if (!marked) return text;
    const muted = filters.rules && !rules.some((rule) => filters.rules.includes(rule));
    return el(muted ? "mark.muted" : "mark", { title: rules.map(ruleName).join(", ") }, searched(text));
  };
  return el("p.text", { dir: "auto", tabindex: doc.text.length > 300 ? 0 : null },
    doc.text.trim() ? doc.parts.map(draw) : el("em", {}, "This document is empty."));
}

function reason(doc) {
  const upheld = ([, c, negated]) => doc.guess.includes(c) !== Boolean(negated);
  const weight = (tenths) => el("b", {}, `${tenths < 0 ? "−" : "+"}${(Math.abs(tenths) / 10).toFixed(1)}`);
  const title = "What this adds to the log odds of the label over the runner-up";
  const chips = doc.votes.map((vote) => el(`span.tag${upheld(vote) ? "" : ".against"}`, { title },
    named(ruleName(vote[0])), ` says ${vote[2] ? "not " : ""}`, named(classNames[vote[1]]), " ",
    !multilabel && weight(vote[3])));
  if (doc.fired > chips.length) chips.push(el("span.tag", {}, `${number(doc.fired - chips.length)} more`));
  const lead = doc.gold ? "Without its gold label it would be " : "Why ";
  const start = [lead, named(labelText(doc.guess))];
  if (!multilabel) {
    const chip = (name, tenths) => el(`span.tag${tenths < 0 ? ".against" : ""}`, { title }, name, weight(tenths));
    chips.push(chip(doc.taught ? "the text and the teacher " : "the text ", doc.read), doc.prior !== 0 && chip("starting odds ", doc.prior));
    start.push(doc.gold ? ", not " : " and not ", named(classNames[doc.second]));
  } else {
    const unvoted = doc.guess.filter((c) => !doc.votes.some((vote) => vote[1] === c && !vote[2]));
    const byText = unvoted.filter((c) => classNames[c] !== figures.default);
    if (byText.length) chips.push(el("span.tag", {}, "the text says ", named(labelText(byText))));
    if (!chips.length) chips.push(el("span.tag", {}, "the text claims no other class"));
  }
  return el("p.reason", {}, el("span", {}, start, doc.fired ? ":" : ": no rule fires;"), chips);
}

/** A control that sets, changes or removes a document's gold label, and says what it is. */
function correction(doc) {
  const status = el("span.saved", { role: "status" });
  const select = el("select", { "aria-label": "Your label" });
  const draw = () => {
    const given = answerOf(doc.key);
    const name = (c) => (multilabel ? `${(given ?? doc.guess ?? []).includes(c) ? "Remove" : "Add"} ${classNames[c]}` : classNames[c]);
    fill(select, el("option", { value: "" }, doc.guess || given ? "Correct it…" : "Label it…"),
      classNames.map((_, value) => el("option", { value }, name(value))),
      given && el("option", { value: "clear" }, "Remove my label"));
    fill(status, given && ["✓ Your label: ", named(labelText(given))]);
  };
  // Arrow keys step through a closed list, and each step would be an answer: they open it instead.
  select.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    select.showPicker();
  });
  select.addEventListener("change", async () => {
    const [c, before] = [Number(select.value), answerOf(doc.key) ?? doc.guess ?? []];
    const toggled = before.includes(c) ? before.filter((other) => other !== c) : [...before, c].sort((a, b) => a - b);
    await setAnswer(doc, select.value === "clear" ? null : multilabel ? toggled : [c], false);
    draw();
    drawReview();
  });
  draw();
  return Object.assign(el("span.correction", {}, status, select), { draw });
}

const drawCorrections = () => document.querySelectorAll(".correction").forEach((node) => node.draw());

function drawDocument(doc) {
  const agrees = doc.truth && labelText(doc.truth) === labelText(doc.label);
  const source = doc.taught ? ", as the teacher says" : "";
  return el("article.card", {},
    el("div.facts", {},
      doc.guess && el("b.label", {}, named(labelText(doc.label))),
      doc.guess && el("span", {}, doc.gold ? "gold" : `${percent(doc.confidence, 0)} confident${source}`),
      doc.truth && el(`span.tag${agrees ? "" : ".bad"}`, {}, "truly ", named(labelText(doc.truth))),
      isKind(doc, "mislabelled") && el("span.tag.against", {}, doc.gold || doc.truth ? "check the known label" : "the text disagrees"),
      el("small.id", {}, named(doc.id)),
      classNames.length > 0 && correction(doc)),
    quotation(doc, true),
    documentTools(doc),
    doc.guess && reason(doc));
}
