// The table of rules, and the pairs that conflict.

const RULES_SHOWN = 20;
const ruleName = (position) => figures.rules[position].name;

function ruleMarks(rule) {
  return [
    rule.dead && el("span.tag.bad", {}, "dead: never fires"),
    rule.contradicted && el("span.tag.bad", {}, "the text contradicts it"),
    rule.copy_of != null && el("span.tag", {}, "near-copy of ", named(rule.copy_of)),
  ];
}

function measured(share, interval, documents) {
  if (share == null) return "–";
  return [percent(share), el("small.under", {}, `${span(interval)} of ${number(documents)}`)];
}

function drawRules() {
  const rules = figures.rules.map((rule, position) => ({ ...rule, position }));
  const marked = (rule) => rule.dead || rule.contradicted || rule.copy_of != null;
  if (rules.length > RULES_SHOWN) rules.sort((a, b) => marked(b) - marked(a) || b.coverage - a.coverage);
  const broadest = Math.max(...rules.map((rule) => rule.coverage)) || 1;
  const open = (rule) => link(named(rule.name), () => showDocuments({ rules: [rule.position] }));
  const columns = [
    { title: "Rule", text: true, value: (r) => r.name, draw: (r) => [open(r), ...ruleMarks(r)] },
    { title: "Votes for", text: true, value: (r) => r.labels, draw: (r) => named(r.labels) },
    {
      title: "Coverage",
      value: (r) => r.coverage,
      draw: (r) => [percent(r.coverage), bar(r.coverage / broadest)],
    },
    { title: "Overlap", value: (r) => r.overlap },
    { title: "Conflict", value: (r) => r.conflict },
    { title: "Estimated precision", value: (r) => r.estimated_precision },
    figures.scores && {
      title: "Measured precision",
      value: (r) => r.precision,
      draw: (r) => measured(r.precision, r.precision_interval, r.precision_documents),
    },
    figures.teacher && {
      title: "Teacher agrees",
      value: (r) => r.teacher_agreement,
      draw: (r) => [percent(r.teacher_agreement), el("small.under", {}, `of ${number(r.teacher_documents)}`)],
    },
  ];
  fill(byId("about-rules"),
    "Coverage, overlap and conflict are shares of all the documents. Estimated precision is the model’s rough guess at how often a rule is right.",
    scores && ` Measured precision is on the ${scores.against === "truth" ? "true labels" : "gold labels drawn at random"}, with its 95% interval.`,
    figures.teacher && " The teacher is asked mostly about doubtful documents, so it agrees less there than it would on all.");
  fill(byId("rule-table"), table(rules, columns.filter(Boolean), RULES_SHOWN),
    figures.unlisted > 0 && note(`${counted(figures.unlisted, "narrower rule")} are only in report.json.`));
}

function drawConflicts() {
  const pairs = figures.conflicts;
  const side = (position) =>
    [named(ruleName(position)), el("small", {}, " (", named(figures.rules[position].labels), ")")];
  const draw = ([one, other, documents]) =>
    barRow(el("span.pair", {}, side(one), el("em", {}, " against "), side(other)),
      documents / pairs[0][2], number(documents), () => showDocuments({ rules: [one, other] }), "warm");
  const estimated = figures.fitted_documents < figures.documents;
  const about = `The documents on which each pair disagrees${estimated ? ", estimated from a sample" : ""}.`;
  card("conflicts", "Which rules conflict", note(pairs.length ? about : "No two rules conflict."), pagedList(pairs, draw, 6));
}
