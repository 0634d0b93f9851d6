// The link to the server: its state, the answers, and the bar that says what is going on.

const token = new URLSearchParams(location.search).get("token");
let state = { version: -1, fit: -1, classes: [], entries: [] };
let gold = new Map();
let failure = null; // of the last thing that was asked for here

/** Call an action. A mistake in the request comes back as {error}. */
async function call(name, body = {}) {
  try {
    const reply = await fetch(name, { method: "POST", headers: { "X-Token": token }, body: JSON.stringify(body) });
    return await reply.json();
  } catch {
    return { error: "The workbench has stopped. All that was saved is in your files." };
  }
}

/** Call an action, show any error in the bar, and say whether it worked. */
async function act(name, body) {
  failure = (await call(name, body))?.error;
  drawStatus();
  return !failure;
}

const answerOf = (key) => gold.get(key);

async function setAnswer({ key, picked = "chosen" }, labels) {
  const saved = await act("answer", { key, names: labels && labels.map((c) => classNames[c]), picked });
  if (saved && labels) gold.set(key, labels);
  else if (saved) gold.delete(key);
  return saved;
}

const onlyRandom = el("input", { type: "checkbox" });

endless = true;
extendQueue = async () => {
  const found = await call("next", { seen: queue.map((doc) => doc.key), random: onlyRandom.checked });
  if (found?.error) failure = found.error;
  else if (found) queue.push(found);
  drawStatus();
};

// A search goes through every document. The other filters choose among those that came with the fit.
findDocuments = async () => {
  if (figures && !filters.search) {
    const found = documents.filter(passes);
    const about = documents.length < state.documents ? " They are from a sample with more than its share of hard cases. A search goes through all." : "";
    return { found, count: found.length, about };
  }
  const reply = await call("search", { words: filters.search ?? "" });
  if (reply.error) return { found: [], count: 0, about: ` ${reply.error}` };
  const quoted = readDocuments(reply.documents);
  if (!figures) quoted.forEach((doc) => (doc.label = answerOf(doc.key)));
  quoted.forEach((doc) => (doc.folded = filters.search)); // the match may lie past the excerpt
  const found = quoted.filter(passes);
  const about = quoted.length < reply.count ? ` These are of the first ${quoted.length}.` : "";
  return { found, count: found.length < quoted.length ? found.length : reply.count, about };
};

documentTools = (doc) => doc.text.includes("…") && el("button.more", {
  onclick: async ({ target }) => {
    const whole = await call("read", { key: doc.key });
    if (whole.error) return;
    const text = quotation(whole, true);
    text.classList.add("whole");
    target.previousSibling.replaceWith(text);
    target.remove();
    text.focus();
  },
}, "Read it whole");

let confirming = false; // whether the teacher's button waits for a yes

function drawReviewTools() {
  const { teacher } = state;
  const ask = (now) => () => {
    confirming = now;
    drawReviewTools();
    byId("review-tools").querySelector("button").focus();
  };
  const send = async () => {
    await act("teach", { documents: teacher.next });
    ask(false)();
  };
  const had = byId("review-tools").contains(document.activeElement) && document.activeElement;
  fill(byId("review-tools"), confirming
    ? [el("button", { onclick: ask(false) }, "Cancel"), el("button.primary", { onclick: send }, "Send them"),
      note(`This sends ${counted(teacher.next, "document")} to ${teacher.name}. ${number(teacher.left)} are left of the budget.`)]
    : [teacher && el("button", { disabled: !teacher.next || !state.fitted, onclick: ask(true) }, "Ask the teacher…"),
      el("label", {}, onlyRandom, "Draw all at random, for scores and shares"),
      note(`${counted(gold.size, "label")} in ${state.files.gold}. `, figures && data.words.teacher)]);
  if (had) (had === onlyRandom ? had : byId("review-tools").querySelector("button"))?.focus();
}

const statusText = el("p", { role: "status" });
const undoButton = el("button", { onclick: () => act("undo") }, "Undo");
const exportButton = el("button", { onclick: () => act("export") }, "Export");

function drawStatus() {
  const error = failure ?? state.error;
  const hint = state.classes.length < (state.multilabel ? 1 : 2)
    ? "Read some documents, and name your classes."
    : "Describe the classes, write a rule for each, or label a few documents of each.";
  const said = state.fitted ? state.said || "The labels are up to date." : hint;
  statusText.className = error ? "problem" : "";
  const text = error ?? (state.busy ? `${state.busy}…` : said);
  if (statusText.textContent !== text) statusText.textContent = text;
  undoButton.disabled = !state.undo;
  exportButton.disabled = !state.fitted;
  exportButton.title = `Write the labels, the model and the report in ${state.files?.output}`;
  document.body.dataset.busy = Boolean(state.busy);
}
