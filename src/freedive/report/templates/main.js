// Start the offline report.

load(JSON.parse(byId("data").textContent));
fill(byId("about"), `This file contains text from a sample of ${counted(documents.length, "document")}. Share it only where you would share them.`);
for (const section of document.querySelectorAll("section:not([hidden])")) {
  document.querySelector("nav div").append(el("button", { onclick: () => goTo(section.id) }, section.dataset.title));
}
startAnswers();
drawFilters();
