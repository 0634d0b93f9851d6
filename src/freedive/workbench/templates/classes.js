// The classes, and the corpus's themes.

let drawnClasses;

function drawClasses() {
  if (drawnClasses === (drawnClasses = JSON.stringify(state.classes))) return;
  const edit = ({ name, sentences }) => {
    byId("class-name").value = name;
    byId("class-text").value = sentences.join("\n");
    byId("class-text").focus();
  };
  const tool = (text, label, onclick) => el("button.link", { "aria-label": label, onclick }, text);
  const change = (name, body) => async () => (await act(name, body)) && byId("class-name").focus();
  const draw = (found) => el("div.item", {},
    el("p", {}, el("b", {}, named(found.name)), " ", found.default && el("span.tag", {}, "default"), el("small.under", {}, found.sentences.join(" / "))),
    tool("Describe", `Describe ${found.name}`, () => edit(found)),
    found.default
      ? tool("No default", `${found.name}: no default`, change("set-default", { name: null }))
      : tool("Default", `Make ${found.name} the default`, change("set-default", { name: found.name })),
    tool("Remove", `Remove ${found.name}`, change("drop-class", { name: found.name })));
  fill(byId("class-list"), state.classes.length
    ? el("div.tall", {}, state.classes.map(draw))
    : note("Name the classes that you want to sort the documents into. With a sentence about each, freedive can start at once."));
}

byId("class-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [name, text] = [byId("class-name").value.trim(), byId("class-text").value];
  event.target.reset(); // at once, so that the next class can be typed
  byId("class-name").focus();
  if (await act("save-class", { name, sentences: lines(text) })) return;
  [byId("class-name").value, byId("class-text").value] = [name, text];
});

const lines = (text, separator = "\n") => text.split(separator).map((line) => line.trim()).filter(Boolean);

async function drawThemes() {
  const found = await call("themes");
  const word = (text) => el("button.tag", { onclick: () => showDocuments({ search: searchable(text) }) }, named(text));
  const draw = ({ share, words }) => el("div.item", {}, el("small", {}, percent(share, 0)), el("p.words", {}, words.map(word)));
  fill(byId("themes"), found.length
    ? el("div.tall", {}, found.map(draw))
    : note(found.error ?? "The corpus is too small to show themes."));
}
