// Draw the page.

for (const section of document.querySelectorAll("section")) {
  const button = el("button", { onclick: () => goTo(section.id) }, section.dataset.title);
  document.querySelector("nav div").append(button);
}
drawSteps();
drawShares();
drawCoverage();
drawConfidence();
drawRules();
drawConflicts();
if (scores) {
  drawHeadline();
  drawConfusion();
  drawCalibration();
  drawClassScores();
  drawSlices();
}
startReview();
drawFilters();
