// Write a rule by trying it, and take or leave suggestions.

const form = Object.fromEntries(["kind", "label", "name", "value"].map((part) => [part, byId(`rule-${part}`)]));
const HELP = {
  keywords: "Words and phrases, with commas or on lines of their own. A star matches any ending.",
  regex: "A regular expression. Start it with (?i) to ignore case.",
  where: "A condition in SQL, on the columns ",
};
let opened = null; // the saved rule that is being edited
let previewing = false;
let typedSince = false;

const listed = (words) => (words.some((word) => word.includes(",")) ? `${words.join("\n")}\n` : words.join(", "));

function typedRule() {
  const [kind, text] = [form.kind.value, form.value.value];
  const value = kind === "keywords" ? lines(text, text.includes("\n") ? "\n" : /,(?!\d)/) : text.trim();
  const [label, negated] = form.label.value ? JSON.parse(form.label.value) : ["?", false];
  let name = `${label}_${kind === "keywords" ? value[0] ?? kind : kind}`.replace(/[^\p{L}\p{N}]+/gu, "_");
  while (figures?.rules.some((rule) => rule.name === name) || state.entries.some((rule) => rule.name === name)) name += "_2";
  form.name.placeholder = value.length ? name : "";
  return { name: form.name.value.trim() || name, label, negated, kind, value, column: opened?.column };
}

/** Show what the typed rule matches. One request runs at a time, and the last typing wins. */
async function drawPreview() {
  const entry = typedRule();
  fill(byId("rule-help"), HELP[entry.kind], entry.kind === "where" && state.columns.slice(0, 12).join(", "));
  byId("rule-save").disabled = !entry.value.length || !form.label.value;
  if ((typedSince = previewing)) return;
  previewing = true;
  const found = entry.value.length ? await call("preview", { entry, replaces: opened?.name ?? null }) : null;
  previewing = false;
  if (typedSince) return drawPreview();
  const figure = (value, text) => el("p", {}, el("b", {}, value), el("small.under", {}, text));
  fill(byId("preview-figures"), !found
    ? note("Type a keyword, or select words in a document, to see what it matches.")
    : found.error ? el("p.problem", {}, found.error) : el("div.figures", {},
      figure(number(found.matches), "matched"),
      figure(number(found.added), "that no other rule covers"),
      found.gold ? figure(percent(found.right / found.gold, 0), `right, of ${counted(found.gold, "gold label")}`) : figure("–", "no gold label matched")));
  const quote = (doc) => el("p.text", { dir: "auto" },
    doc.parts.map((part) => (typeof part === "string" ? part : el("mark", {}, part[0]))));
  fill(byId("preview-list"), found?.documents && readDocuments(found.documents).map(quote));
}

function openRule(entry) {
  opened = entry;
  form.name.value = entry?.name ?? "";
  form.value.value = entry?.kind === "keywords" ? listed(entry.value) : entry?.value ?? "";
  if (entry) {
    form.kind.value = entry.kind;
    const label = classNames.find((name) => searchable(name) === searchable(entry.label)) ?? entry.label;
    form.label.value = JSON.stringify([label, entry.negated]);
  }
  byId("rule-save").textContent = entry ? "Save changes" : "Add rule";
  byId("rule-drop").hidden = !entry;
  form.value.focus();
  drawPreview();
}

let drawnEditor;

function drawEditor() {
  if (drawnEditor === (drawnEditor = JSON.stringify([classNames, state.entries]))) return;
  const chosen = form.label.value;
  const option = (negated) => (name) => {
    const value = JSON.stringify([name, negated]);
    return el("option", { value, selected: value === chosen }, negated ? `not ${name}` : name);
  };
  fill(form.label, classNames.length ? [classNames.map(option(false)), classNames.map(option(true))] : el("option", { value: "" }, "Name a class first"));
  const draw = (entry) => el("button.tag", { onclick: () => openRule(entry) }, named(entry.name));
  card("own-rules", state.entries.length > 0 && `Edit a rule in ${state.files.rules}`, el("p.words.tall", {}, state.entries.map(draw)));
  drawPreview();
}

ruleTools = ({ name }) => {
  const entry = state.entries.find((found) => found.name === name);
  return entry && [" ", link("Edit", () => {
    goTo("editor");
    openRule(entry);
  })];
};

byId("rule-form").addEventListener("input", drawPreview);
byId("rule-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await act("save-rule", { entry: typedRule(), was: opened })) openRule(null);
});
byId("rule-clear").addEventListener("click", () => openRule(null));
byId("rule-drop").addEventListener("click", async () => (await act("drop-rule", { name: opened.name })) && openRule(null));

// Suggestions

const dismissed = new Set();

function suggestion(id, about, action, body) {
  if (dismissed.has(id)) return null;
  const leave = () => {
    (item.nextSibling?.querySelector("button") ?? byId("suggest")).focus();
    item.remove();
  };
  const item = el("div.item", {}, el("div", {}, about),
    link("Accept", async () => (await act(action, body)) && leave()),
    link("Dismiss", () => dismissed.add(id) && leave()));
  return item;
}

byId("suggest").addEventListener("click", async () => {
  fill(byId("suggestions"), note("Looking…"));
  const found = await call("suggest");
  if (found.error) return fill(byId("suggestions"), note(found.error));
  const items = [
    ...found.add.map(({ rule: { name, label, keywords }, added, precision, examples }) => suggestion(name, [
      el("p", {}, el("b", {}, named(label)), ": ", named(keywords.join(", "))),
      note(`Adds ${counted(added, "document")}, about ${percent(precision, 0)} right. `, el("q", {}, examples[0])),
    ], "save-rule", { entry: { name, label, kind: "keywords", value: keywords }, was: null })),
    ...found.drop.map(({ rule, keyword, reason: why }) => suggestion(`${rule} ${keyword}`, [
      el("p", {}, "Drop ", el("b", {}, named(keyword)), " from ", named(rule)), note(`Because ${why}.`),
    ], "drop-keyword", { name: rule, keyword })),
  ].filter(Boolean);
  fill(byId("suggestions"), items.length ? items : note("No keyword stands out. More gold labels may help."));
});

// Words that are selected in a document are offered as a keyword.

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const words = selection.toString().replace(/\s+/g, " ").replace(/^[\s\p{P}]+|[\s\p{P}]+$/gu, "");
  byId("selection").hidden = !(words && words.length <= 80 && selection.anchorNode.parentElement?.closest(".text"));
  const onclick = () => {
    goTo("editor");
    if (form.kind.value !== "keywords") openRule(null);
    form.kind.value = "keywords";
    form.value.value = listed([...typedRule().value, words]);
    form.value.focus();
    drawPreview();
  };
  const keep = (event) => event.preventDefault(); // a press would end the selection, and hide this
  fill(byId("selection"), el("button.primary", { onclick, onmousedown: keep }, "Try “", named(words), "” as a keyword"));
});
