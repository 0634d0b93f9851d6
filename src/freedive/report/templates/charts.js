// Charts with two axes.

/** Columns over the ten bins of confidence, each made by `draw` from its position. */
function binChart(top, draw) {
  const bins = Array.from({ length: 10 }, (_, b) => draw(b));
  const ticks = ["0%", "50%", "100%"].map((tick) => el("span", {}, tick));
  return el("div", {}, el("div.axis", {}, top), el("div.plot", {}, bins), el("div.axis", {}, ticks));
}

function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach((pair) => node.setAttribute(...pair));
  return node;
}

/**
 * A line through points {x, y, low, high, title}, in a band from each low to each high.
 * `ends` name the two ends of the x axis, and `range` has the shares at the bottom and the top.
 */
function lineChart(points, ends, [bottom, top], description) {
  const [left, right] = [points[0].x, points.at(-1).x];
  const across = (x) => (100 * (x - left)) / (right - left || 1);
  const down = (y) => 100 - (100 * (y - bottom)) / (top - bottom || 1);
  const path = (list, side) => list.map((point) => `${across(point.x)},${down(point[side])}`).join(" ");
  const picture = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  if (points[0].low != null) {
    picture.append(svg("polygon", { points: `${path(points, "high")} ${path(points.toReversed(), "low")}` }));
  }
  picture.append(svg("polyline", { points: path(points, "y") }));
  const dots = points.map((point) =>
    el("i.dot", { title: point.title, style: { left: `${across(point.x)}%`, top: `${down(point.y)}%` } }));
  const label = `${description}. ${points.map((point) => point.title).join("; ")}`;
  return el("div.lines", {},
    el("div.axis.upward", {}, el("span", {}, percent(top, 0)), el("span", {}, percent(bottom, 0))),
    el("div.frame", { role: "img", "aria-label": label }, picture, points.length <= 60 && dots),
    el("div.axis", {}, ends.map((end) => el("span", {}, end))));
}
