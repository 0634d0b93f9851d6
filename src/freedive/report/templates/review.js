// The review: one document at a time, labelled from the keyboard. It hides the votes and the
// model's label, and which documents are the random ones, so that none of these sways the person.

const queue = review.queue.map((row) => documents[row]);
const MAX_KEYED = 10; // more classes than this are found by typing
const typed = classNames.length > MAX_KEYED;
const ownKeys = classNames.every((name) => /^[0-9a-z]$/i.test(name));
const classKeys = classNames.map((name, c) => (ownKeys ? name.toLowerCase() : String((c + 1) % 10)));
const finder = el("input", { type: "text", placeholder: "Type a class, then Enter", "aria-label": "Find a class" });
const choiceList = el("div.choices");
let position = 0;
let chosen = []; // the current document's labels
let offered = []; // the classes on show

const focusReview = () => (finder.isConnected ? finder : byId("review-card")).focus({ preventScroll: true });
const key = (name) => el("kbd", {}, name);

function move(to) {
  position = Math.max(0, Math.min(to, queue.length));
  finder.value = "";
  drawReview();
  focusReview();
}

function answer(labels) {
  setAnswer(queue[position].key, labels, true);
  move(labels ? position + 1 : position);
}

function choose(c) {
  if (!figures.multilabel) return answer([c]);
  chosen = chosen.includes(c) ? chosen.filter((other) => other !== c) : [...chosen, c].sort((a, b) => a - b);
  finder.value = "";
  drawChoices();
  focusReview();
}

function drawChoices() {
  const words = searchable(finder.value).trim();
  offered = [...classNames.keys()];
  if (typed) {
    const names = classNames.map(searchable);
    const rank = (c) => (names[c] === words ? 0 : names[c].startsWith(words) ? 1 : 2);
    const ordered = [...new Set([...review.likely[position], ...chosen, ...offered])];
    offered = ordered.filter((c) => words.split(" ").every((word) => names[c].includes(word)));
    offered.sort((a, b) => rank(a) - rank(b));
  }
  fill(choiceList, offered.slice(0, MAX_DRAWN).map((c, place) =>
    el("button", { "aria-pressed": String(chosen.includes(c)), onclick: () => choose(c) },
      typed ? Boolean(words) && place === 0 && key("Enter") : key(classKeys[c]), named(classNames[c]))));
  choiceList.scrollTop = 0;
}

function drawReview() {
  const doc = queue[position];
  const done = queue.filter((other) => answerOf(other.key)).length;
  const head = el("div.facts", {},
    el("b", {}, doc ? `Document ${position + 1} of ${queue.length}` : "End of the list"),
    el("span", {}, `${done} labelled`),
    doc && el("small.id", {}, named(doc.id)));
  const back = el("button", { disabled: !position, onclick: () => move(position - 1) }, key("←"), "Back");
  if (doc) {
    const given = answerOf(doc.key);
    chosen = given?.labels ?? [];
    drawChoices();
    fill(byId("review-card"), head, bar(done / queue.length), quotation(doc, false), typed && finder, choiceList,
      el("div.toolbar", {}, back,
        el("button", { onclick: () => move(position + 1) }, key("→"), given ? "Next" : "Skip"),
        given && el("button", { onclick: () => answer(null) }, key("Del"), "Clear"),
        figures.multilabel && el("button.primary", { onclick: () => answer(chosen) }, key("Enter"), "Confirm")));
  } else {
    const text = queue.length ? "Download your labels and run again for a new list." : "Every document has a gold label.";
    fill(byId("review-card"), head, el("p.text", {}, text), el("div.toolbar", {}, back));
  }
  drawReviewTools();
}

function drawReviewTools() {
  const fresh = newAnswers().length;
  let holds = `${counted(fresh, "new label")}${earlier.size ? `, and the ${number(earlier.size)} from before` : ""}.`;
  if (!review.earlier) holds += " Your gold labels are too many to carry: add these rows to your own file.";
  const kept = storeWorks ? "Answers are kept in this browser." : "This browser cannot keep answers: download them before you leave.";
  fill(byId("review-tools"),
    el("button.primary", { id: "download", disabled: !fresh && !earlier.size, onclick: download }, "Download gold labels"),
    note(`${holds} ${kept}`));
}

/** Return what a key does in the review, if anything. */
function keyAction({ key: pressed, target }) {
  if (finder.value) {
    const waiting = pressed === "Enter" && target === finder && offered.length;
    return waiting ? () => choose(offered[0]) : null;
  }
  if (pressed === "ArrowLeft") return () => move(position - 1);
  if (position === queue.length) return null;
  if (pressed === "ArrowRight") return () => move(position + 1);
  if (pressed === "Delete" || (pressed === "Backspace" && !typed)) return () => answer(null);
  if (pressed === "Enter" && figures.multilabel && !target.matches("button")) return () => answer(chosen);
  const c = typed ? -1 : classKeys.indexOf(pressed.toLowerCase());
  return c < 0 ? null : () => choose(c);
}

function onKey(event) {
  const { target } = event;
  const elsewhere = target !== finder && target.matches("input, select");
  const card = byId("review-card").getBoundingClientRect();
  const unseen = card.bottom < 0 || card.top > innerHeight;
  if (elsewhere || unseen || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = keyAction(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // a held key would label documents unread
}

function startReview() {
  loadAnswers();
  const unanswered = queue.findIndex((doc) => !answerOf(doc.key));
  position = unanswered < 0 ? queue.length : unanswered;
  // The text's height is fixed, so that the buttons stay under the pointer.
  const longest = Math.max(0, ...queue.map((doc) => doc.text.length));
  byId("review-card").style.setProperty("--lines", 3 + Math.ceil(longest / 150));
  finder.addEventListener("input", drawChoices);
  document.addEventListener("keydown", onKey);
  drawReview();
}
