// A person's answers: kept in the browser, and written as a file that --gold reads.

const { review } = data;
const earlier = new Map((review.earlier ?? []).map(([key, labels, picked]) => [key, { labels, picked }]));
const PICKED = ["chosen", "hard", "random"]; // by the person, by the review list, by chance
const [CHOSEN, HARD, RANDOM] = PICKED.keys();
const drawn = new Set(review.drawn);
const classNumbers = new Map(classNames.map((name, c) => [name, c]));

// The rules are no part of the key, so that the answers outlive a run with edited rules.
const storeKey = JSON.stringify([
  "freedive", new URL(document.baseURI).pathname, figures.documents, figures.text_bytes,
  figures.multilabel, review.header,
]);

// Each id's answer: its classes' names, how it was picked, and the gold that it had.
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

/** Return an id's answer, unless the gold file has spoken since, or its class is gone. */
function answerOf(key) {
  const answer = answers.get(key);
  if (!answer || answer.gold !== goldText(key)) return null;
  const labels = answer.names.map((name) => classNumbers.get(name));
  return labels.includes(undefined) ? null : { labels, picked: answer.picked };
}

/** Record an answer, or with null take it back. Only the review list reaches a document by chance. */
function setAnswer(key, labels, inReview) {
  loadAnswers(); // another tab may have added some
  const now = !inReview ? CHOSEN : drawn.has(key) ? RANDOM : HARD;
  const picked = Math.max(now, answerOf(key)?.picked ?? CHOSEN, earlier.get(key)?.picked ?? CHOSEN);
  if (labels) answers.set(key, { names: labels.map((c) => classNames[c]), picked, gold: goldText(key) });
  else answers.delete(key);
  saveAnswers();
}

const newAnswers = () => [...answers.keys()].filter(answerOf);

function labelCell(labels) {
  if (!labels.length) return "none";
  const [first, ...rest] = labels;
  const cell = rest.length
    ? [review.firstCells[first], ...rest.map((c) => classNames[c])].join("|")
    : review.cells[first];
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function goldFile() {
  const rows = new Map([...earlier, ...newAnswers().map((key) => [key, answerOf(key)])]);
  // The random sample is the draw as far as the review got, however each label in it was given.
  const reach = review.drawn.findLastIndex((key) => rows.get(key)?.picked === RANDOM);
  const sample = new Set(review.drawn.slice(0, reach + 1));
  const lines = [...rows].map(([key, { labels, picked }]) =>
    `${key},${labelCell(labels)},${PICKED[sample.has(key) ? RANDOM : picked]}`);
  return [review.header.join(","), ...lines, ""].join("\n");
}

function download() {
  loadAnswers();
  const href = URL.createObjectURL(new Blob([goldFile()], { type: "text/csv;charset=utf-8" }));
  el("a", { href, download: review.earlier ? "gold.csv" : "gold-new.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
