// The review: one document at a time, labelled from the keyboard. It hides the votes and the
// model's label, the id, and which documents are the random ones, so that none of these sways the
// person.

const MAX_KEYED = 10; // more classes than this are found by typing
const isTyped = () => classNames.length > MAX_KEYED;
const hasOwnKeys = () => classNames.every((name) => /^[0-9a-z]$/i.test(name));
const classKey = (c) => (hasOwnKeys() ? classNames[c].toLowerCase() : String((c + 1) % 10));
const finder = el("input", { type: "text", placeholder: "Type a class, then Enter", "aria-label": "Find a class" });
const choiceList = el("div.choices");
let queue = [];
let endless = false; // in the workbench, the queue grows as it is worked through
let extendQueue = () => {};
let waiting = false; // for an answer to be saved
let position = 0;
let chosen = []; // the current document's labels
let offered = []; // the classes on show

const focusReview = () => (finder.isConnected ? finder : byId("review-card")).focus({ preventScroll: true });
const key = (name) => el("kbd", {}, name);

async function move(to) {
  if (endless && to >= queue.length) await whileWaiting(extendQueue);
  position = Math.max(0, Math.min(to, queue.length));
  finder.value = "";
  drawReview();
  focusReview();
}

/** Do some work, and take no answer meanwhile: it would be for a document that is not yet shown. */
async function whileWaiting(work) {
  waiting = true;
  try {
    return await work();
  } finally {
    waiting = false;
  }
}

async function answer(labels) {
  if (waiting || (await whileWaiting(() => setAnswer(queue[position], labels, true))) === false) return;
  drawCorrections();
  await move(labels ? position + 1 : position);
}

/** Handle a click, but not the second of a double click, which would reach the next document. */
const once = (action) => (event) => event.detail > 1 || action();

function choose(c) {
  if (!multilabel) return answer([c]);
  chosen = chosen.includes(c) ? chosen.filter((other) => other !== c) : [...chosen, c].sort((a, b) => a - b);
  finder.value = "";
  drawChoices();
  focusReview();
}

function drawChoices() {
  const words = searchable(finder.value).trim();
  const typed = isTyped();
  offered = [...classNames.keys()];
  if (typed) {
    const names = classNames.map(searchable);
    const rank = (c) => (names[c] === words ? 0 : names[c].startsWith(words) ? 1 : 2);
    const ordered = [...new Set([...(queue[position].likely ?? []), ...chosen, ...offered])];
    offered = ordered.filter((c) => words.split(" ").every((word) => names[c].includes(word)));
    offered.sort((a, b) => rank(a) - rank(b));
  }
  fill(choiceList, offered.slice(0, MAX_DRAWN).map((c, place) =>
    el("button", { "aria-pressed": String(chosen.includes(c)), onclick: once(() => choose(c)) },
      typed ? Boolean(words) && place === 0 && key("Enter") : key(classKey(c)), named(classNames[c]))));
  choiceList.scrollTop = 0;
}

function drawReview() {
  const doc = queue[position];
  const done = queue.filter((other) => answerOf(other.key)).length;
  const head = el("div.facts", {},
    el("b", {}, doc ? `Document ${position + 1}${endless ? "" : ` of ${queue.length}`}` : "End of the list"),
    el("span", {}, `${done} labelled`));
  byId("review-card").dataset.id = doc?.id ?? "";
  const back = el("button", { disabled: !position, onclick: () => move(position - 1) }, key("←"), "Back");
  if (doc) {
    const given = answerOf(doc.key);
    chosen = given ?? [];
    // The text's height changes seldom, so that the buttons stay under the pointer.
    const longest = Math.max(...queue.map((other) => other.text.length));
    byId("review-card").style.setProperty("--lines", 3 + Math.ceil(longest / 110));
    drawChoices();
    fill(byId("review-card"), head, !endless && bar(done / queue.length), quotation(doc, false), isTyped() && finder, choiceList,
      el("div.toolbar", {}, back,
        el("button", { onclick: () => move(position + 1) }, key("→"), given ? "Next" : "Skip"),
        given && el("button", { onclick: () => answer(null) }, key("Del"), "Clear"),
        multilabel && el("button.primary", { onclick: once(() => answer(chosen)) }, key("Enter"), "Confirm")));
  } else {
    const text = queue.length && !endless ? "Download your labels and run again for a new list." : "Every document has a gold label.";
    fill(byId("review-card"), head, el("p.text", {}, text), el("div.toolbar", {}, back));
  }
  drawReviewTools();
}

/** Return what a key does in the review, if anything. */
function keyAction({ key: pressed, target }) {
  if (finder.value) {
    const ready = pressed === "Enter" && target === finder && offered.length;
    return ready ? () => choose(offered[0]) : null;
  }
  if (pressed === "ArrowLeft") return () => move(position - 1);
  if (position === queue.length) return null;
  if (pressed === "ArrowRight") return () => move(position + 1);
  if (pressed === "Delete" || (pressed === "Backspace" && !isTyped())) return () => answer(null);
  if (pressed === "Enter" && multilabel && !target.matches("button")) return () => answer(chosen);
  const c = isTyped() ? -1 : classNames.findIndex((_, other) => classKey(other) === pressed.toLowerCase());
  return c < 0 ? null : () => choose(c);
}

/** Say whether a good part of the document is on the screen, so that it can have been read. */
function isInView() {
  const text = byId("review-card").querySelector(".text")?.getBoundingClientRect();
  if (!text?.height) return false;
  const top = Math.max(text.top, document.querySelector("nav").getBoundingClientRect().bottom);
  return Math.min(text.bottom, innerHeight) - top >= 0.6 * Math.min(text.height, innerHeight / 2);
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const elsewhere = target !== finder && target.matches("input:not([type=checkbox]), select, textarea");
  if (elsewhere || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = isInView() && keyAction(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // a held key would label documents unread
});
finder.addEventListener("input", drawChoices);
