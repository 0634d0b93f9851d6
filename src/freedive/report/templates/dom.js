// The data, and the parts that every section is built from. Users' text only ever enters the page
// as text nodes and attribute values.

// `load` sets these. In the workbench they change, and there are no figures until a first fit.
let data, figures, scores, classNames, multilabel, documents;

const byId = (id) => document.getElementById(id);

/** Make an element from "tag.class.class", its attributes, `on` handlers and style, and children. */
function el(selector, options = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(options)) {
    if (name === "style") Object.entries(value).forEach((pair) => node.style.setProperty(...pair));
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(3).filter((child) => child !== false && child != null && child !== ""));
  return node;
}

const number = (value) => value.toLocaleString("en-US");
const counted = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
const heading = (...children) => el("h3", {}, children);
const note = (...children) => el("p.note", {}, children);
const named = (name) => el("bdi", { title: name }, name);
const link = (content, onclick) => el("button.link", { onclick }, content);
const labelText = (labels) => labels.map((c) => classNames[c]).join(", ") || "no class";

function percent(share, digits = 1) {
  if (share == null) return "–";
  const step = 10 ** -digits;
  const shown = (100 * share).toFixed(digits);
  if (share > 0 && +shown === 0) return `<${step}%`;
  return share < 1 && +shown === 100 ? `>${100 - step}%` : `${shown}%`;
}

const span = ([low, high]) => `${Math.round(100 * low)}–${Math.round(100 * high)}%`;

/** A bar, with a line across the `range` of an interval. */
function bar(share, tone = "accent", range = null) {
  const line = range && el("i.range", { style: { left: `${100 * range[0]}%`, right: `${100 - 100 * range[1]}%` } });
  return el("span.bar", {}, el(`i.${tone}`, { style: { width: `${100 * share}%` } }), line);
}

/** A row of a bar chart, which opens its documents. */
function barRow(name, share, value, onclick, tone, range) {
  return el(`${onclick ? "button" : "div"}.bar-row`, onclick ? { onclick } : {},
    name, el("span.value", {}, value), bar(share, tone, range));
}

function legend(...entries) {
  return el("p.legend", {}, entries.map(([tone, text]) => el("span", {}, el(`i.${tone}`), text)));
}

/** Fill a card under its title, or hide it if it has nothing to show. */
function card(id, title, ...children) {
  byId(id).hidden = !title;
  fill(byId(id), title && [heading(title), children]);
}

/** Draw the first `step` items into `parent`, and return a button that shows more. */
function paged(parent, items, draw, step) {
  let shown = 0;
  const more = el("button.more", { onclick: () => grow(Math.max(step, 100)) });
  function grow(size) {
    parent.append(...items.slice(shown, shown + size).map(draw));
    shown += size;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
  }
  parent.replaceChildren();
  grow(step);
  return more;
}

function pagedList(items, draw, step) {
  const list = el("div");
  return el("div", {}, list, paged(list, items, draw, step));
}

/** A table that sorts by any column. A column has a title, a value to sort by, and may draw it. */
function table(rows, columns, step) {
  const [body, footer] = [el("tbody"), el("div")];
  const narrow = matchMedia("(max-width: 600px)").matches; // where each row is a tall block
  const cell = (tag, column) => (column.text ? tag : `${tag}.figure`);
  const drawRow = (row) => el("tr", {}, columns.map((c) =>
    el(cell("td", c), { "data-title": c.title }, c.draw?.(row) ?? percent(c.value(row)))));
  const draw = (ordered) => fill(footer, paged(body, ordered, drawRow, narrow ? step / 2 : step));

  function sort(column, head) {
    const before = head.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : column.text;
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = column.text ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    draw([...rows].sort((one, other) => {
      const [a, b] = [column.value(one), column.value(other)];
      if (a == null || b == null) return (a == null) - (b == null);
      return ascending ? compare(a, b) : compare(b, a);
    }));
  }

  const heads = columns.map((column) => {
    const options = { scope: "col", onclick: () => sort(column, head) };
    const head = el(cell("th", column), options, el("button", {}, column.title));
    return head;
  });
  draw(rows);
  const grid = el("table", {}, el("thead", {}, el("tr", {}, heads)), body);
  return el("div", {}, el("div.scroll", {}, grid), footer);
}
