// Class shares with their intervals: in the whole corpus, and in each group.

const interval = ({ low, high }) => (low == null ? "" : `${percent(low)} to ${percent(high)}`);
const reach = (entries) => Math.max(...entries.map(({ share, high }) => high ?? share ?? 0)) || 1;

function shareRow(name, entry, most, onclick) {
  const beside = entry.low == null ? number(entry.documents) : interval(entry);
  const range = entry.low != null && [entry.low / most, entry.high / most];
  return barRow(named(name), (entry.share ?? 0) / most, [el("small", {}, beside), percent(entry.share)],
    onclick, range ? "soft" : "accent", range);
}

function drawShares() {
  const classes = figures.shares.classes.map((found, label) => ({ ...found, label }));
  classes.sort((a, b) => b.share - a.share);
  const most = reach(classes);
  const draw = (found) => shareRow(classNames[found.label], found, most, () => showDocuments({ label: found.label }));
  card("shares", "Class shares", el("div.tall", {}, pagedList(classes, draw, 6)),
    figures.unlabelled > 0 && note(`${counted(figures.unlabelled, "document")} with no class.`),
    note(data.words.shares));
  drawGroups(classes.map((found) => found.label));
}

/** Return a number or a date as a place on an axis, and anything else as NaN. */
const placeOf = (value) => (/^\d{4}-\d\d/.test(value) ? Date.parse(value) : value.trim() ? Number(value) : NaN);

/** One small chart for each class: a line if the groups have an order, and else bars. */
function drawGroups(labels) {
  const { groups, by } = figures.shares;
  if (groups.length < 2) return card("groups");
  const placed = groups.filter((group) => group.value && group.classes[0].share != null);
  const ordered = placed.length > 2 && placed.every((group) => Number.isFinite(placeOf(group.value)));
  placed.sort((a, b) => placeOf(a.value) - placeOf(b.value));
  const most = reach(groups.flatMap((group) => group.classes));
  const line = (c) => lineChart(placed.map(({ value, classes }) => ({
    ...classes[c], x: placeOf(value), y: classes[c].share, title: `${value}: ${percent(classes[c].share)} ${interval(classes[c])}`,
  })), [placed[0].value, placed.at(-1).value], [0, Math.ceil(10 * most) / 10], classNames[c]);
  const bars = (c) => pagedList(groups, (group) => shareRow(group.value || "(empty)", group.classes[c], most), 8);
  const grid = el("div.multiples");
  const more = paged(grid, labels, (c) => el("div", {}, el("h4", {}, named(classNames[c])), (ordered ? line : bars)(c)), 6);
  const bare = groups.filter((group) => !group.random_gold).length;
  const about = figures.shares.corrected
    ? `With 95% intervals.${bare ? ` ${counted(bare, "group")} with no random gold label could have any share.` : ""}`
    : "These are the labels’ own shares.";
  card("groups", `Shares by ${by.join(" and ")}`, note(`${about} The figures are in shares.csv.`), grid, more);
}
