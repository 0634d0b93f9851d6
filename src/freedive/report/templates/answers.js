// A person's answers in the offline report: kept in the browser, and written as a file that --gold
// reads. The workbench has its own `answerOf`, `setAnswer` and `drawReviewTools`.

const PICKED = ["chosen", "hard", "random"]; // by the person, by the review list, by chance
const [CHOSEN, HARD, RANDOM] = PICKED.keys();
let review, earlier, drawn, storeKey, goldMark;

// Each id's answer: its classes' names (null takes a gold label away), how it was picked, the gold
// label that it had, and once it is downloaded, the `goldMark` of that time.
let answers = new Map();
let storeWorks = true;

function useStore(action) {
  try {
    if (storeWorks) action(localStorage);
  } catch {
    storeWorks = false; // a sandboxed frame, or a full store
  }
}

const loadAnswers = () => useStore((store) => (answers = new Map(JSON.parse(store.getItem(storeKey)))));
const saveAnswers = () => useStore((store) => store.setItem(storeKey, JSON.stringify([...answers])));
const goldText = (key) => (earlier.has(key) ? labelText(earlier.get(key).labels) : null);

/** Return an id's new answer, unless the gold file has spoken since, or its class is gone. */
function newAnswer(key) {
  const answer = answers.get(key);
  if (!answer || answer.gold !== goldText(key)) return null;
  const labels = answer.names?.map((name) => classNames.indexOf(name));
  return labels?.includes(-1) ? null : { labels, picked: answer.picked };
}

/** Return the labels that a person has given an id, now or before. */
const answerOf = (key) => (newAnswer(key) ?? earlier.get(key))?.labels;

/** Record an answer, or with null take it back. Only the review list reaches a document by chance. */
function setAnswer({ key }, labels, inReview) {
  loadAnswers(); // another tab may have added some
  const now = !inReview ? CHOSEN : drawn.has(key) ? RANDOM : HARD;
  const picked = Math.max(now, newAnswer(key)?.picked ?? CHOSEN, earlier.get(key)?.picked ?? CHOSEN);
  if (!labels && !earlier.has(key)) answers.delete(key);
  else answers.set(key, { names: labels?.map((c) => classNames[c]), picked, gold: goldText(key) });
  saveAnswers();
}

const newAnswers = () => [...answers.keys()].filter(newAnswer);

function labelCell(labels) {
  if (!labels.length) return "none";
  const [first, ...rest] = labels;
  const cell = rest.length
    ? [review.firstCells[first], ...rest.map((c) => classNames[c])].join("|")
    : review.cells[first];
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function goldFile() {
  const rows = new Map([...earlier, ...newAnswers().map((key) => [key, newAnswer(key)])]);
  // The random sample is the draw as far as the review got, however each label in it was given.
  const reach = review.drawn.findLastIndex((key) => rows.get(key)?.picked === RANDOM);
  const sample = new Set(review.drawn.slice(0, reach + 1));
  const lines = [...rows].filter(([, { labels }]) => labels).map(([key, { labels, picked }]) =>
    `${key},${labelCell(labels)},${PICKED[sample.has(key) ? RANDOM : picked]}`);
  return [review.header.join(","), ...lines, ""].join("\n");
}

function download() {
  loadAnswers();
  const href = URL.createObjectURL(new Blob([goldFile()], { type: "text/csv;charset=utf-8" }));
  el("a", { href, download: review.earlier ? "gold.csv" : "gold-new.csv" }).click();
  answers.forEach((answer) => (answer.downloaded = goldMark));
  saveAnswers();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function drawReviewTools() {
  const fresh = newAnswers().length;
  let holds = `${counted(fresh, "new label")}${earlier.size ? `, and the ${number(earlier.size)} from before` : ""}.`;
  if (!review.earlier) holds += " Your gold labels are too many to carry: add these rows to your own file.";
  const kept = storeWorks ? "Answers are kept in this browser." : "This browser cannot keep answers: download them before you leave.";
  fill(byId("review-tools"),
    el("button.primary", { id: "download", disabled: !fresh && !earlier.size, onclick: download }, "Download gold labels"),
    note(`${holds} ${kept} Then run again with `, el("code", {}, "--gold gold.csv"), "."));
}

function startAnswers() {
  ({ review } = data);
  earlier = new Map((review.earlier ?? []).map(([key, labels, picked]) => [key, { labels, picked }]));
  drawn = new Set(review.drawn);
  goldMark = [...JSON.stringify(review.earlier)].reduce((sum, c) => (31 * sum + c.codePointAt(0)) | 0, 0);
  // The rules are no part of the key, so that the answers outlive a run with edited rules.
  storeKey = JSON.stringify([
    "freedive", new URL(document.baseURI).pathname, figures.documents, figures.text_bytes, multilabel, review.header,
  ]);
  loadAnswers();
  // Once a download has come back as gold, the file speaks for it, also where a row was deleted.
  const spent = [...answers].filter(([, { downloaded = goldMark }]) => earlier.size && downloaded !== goldMark);
  spent.forEach(([key]) => answers.delete(key));
  if (spent.length) saveAnswers();
  addEventListener("storage", () => {
    loadAnswers();
    drawReview();
    drawCorrections();
  });
  queue = review.queue.map((row, place) => ({ ...documents[row], likely: review.likely[place] }));
  const unanswered = queue.findIndex((doc) => !answerOf(doc.key));
  position = unanswered < 0 ? queue.length : unanswered;
  drawReview();
}
