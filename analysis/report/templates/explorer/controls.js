// Every change goes through `change`, which sets the controls, the plot and the address from one view.
const MENUS = { dimensions: "space", "axis-x": "x", "axis-y": "y", "axis-z": "z", colour: "colour", group: "group" };
const BOXES = { "show-3d": "solid", "show-directions": "directions", "show-hulls": "hulls", "show-errors": "errors", "show-pictures": "pictures" };
const MOST_MATCHES = 6;
const groupedSpace = data.spaces.find(({ groups }) => groups.length);
let wish = USUAL;
let beforeSearch = null; // each letter typed starts from this view, so that a half-typed word leaves nothing behind
let onScreen;
let addressTimer;

const sceneFor = (view) => sceneOf(view, byId("plot").clientWidth, byId("plot").clientHeight);

function fill(id, options) {
  const menu = byId(id);
  const isSame = menu.length === options.length && options.every(([text], at) => menu.options[at].label === text);
  if (!isSame) menu.replaceChildren(...options.map(([text, key]) => new Option(text, key)));
}

function setControls({ view, space }) {
  const axes = axesOf(space).map(({ key, name, grade }) => [grade && grade !== "holds" ? `${name} (${grade})` : name, key]);
  for (const id of ["axis-x", "axis-y", "axis-z"]) fill(id, axes);
  for (const [id, key] of Object.entries(MENUS)) byId(id).value = view[key];
  for (const [id, key] of Object.entries(BOXES)) byId(id).checked = view[key];
  byId("axis-y").disabled = space.dimensions < 2;
  if (space.dimensions < 2) byId("axis-y").selectedIndex = -1;
  byId("axis-z").disabled = !view.solid;
  byId("show-3d").disabled = space.dimensions < 3;
  byId("show-directions").disabled = !space.directions.length;
}

function render() {
  const focused = document.activeElement.id;
  const scene = sceneFor(possible(wish));
  const { view, axes } = scene;
  const { seen, key } = draw(scene);
  onScreen = { ...scene, seen };
  setControls(scene);
  fillPanel(scene);
  byId("plot").classList.toggle("zoomed", view.zoom > 1);
  byId("plot").setAttribute("aria-label", `${seen.length} items of the ${view.space}-D space, along ${axes.map(({ name }) => name).join(", ")}`);
  byId("arrow-key").textContent = key.join(" ");
  byId("found").textContent = view.item ? `${view.item} is selected. Its neighbours are listed below the plot.` : "Click a point or type a name to see its neighbours.";
  byId("cite").href = addressOf(view);
  if (document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
}

function apply(next) {
  wish = next;
  render();
  clearTimeout(addressTimer); // browsers refuse too many changes of address, as a drag would make
  addressTimer = setTimeout(() => history.replaceState(null, "", addressOf(onScreen.view)), 100);
}

// The same view, moved so that its selected item can be seen.
function withItemInView(next) {
  const { view, spots, positions, isInside } = sceneFor(possible(next));
  const item = data.items.indexOf(view.item);
  if (item < 0) return next;
  const [across, up] = isInside(spots[item], 25) ? [view.across, view.up] : turned(positions[item], view);
  return { ...next, across, up, hidden: view.hidden.filter((name) => name !== data.categories[item]) };
}

function endSearch(text) {
  beforeSearch = null;
  byId("find").value = text;
  byId("matches").replaceChildren();
}

function change(changes) {
  beforeSearch = null;
  apply({ ...wish, ...changes });
}

function select(item) {
  endSearch(data.items[item] ?? "");
  apply(withItemInView({ ...wish, item: data.items[item] ?? "" }));
}

function find() {
  const from = (beforeSearch ??= { ...wish, item: "" });
  const typed = byId("find").value.trim();
  const matches = typed ? matchesOf(typed) : [];
  const show = (match) => {
    apply(withItemInView({ ...from, ...(match && showing(match, possible(from))) }));
    if (match?.isDirection) byId("found").textContent = `The direction ${match.name} runs from left to right. Its two ends are listed below the plot.`;
    if (typed && !match) byId("found").textContent = `No ${data.fromTexts ? "document or selected term" : "item"} has that name.`;
  };
  show(matches[0]);
  const offer = (match, at) => button(`match-${at}`, () => show(match), match.isDirection ? `the direction ${match.name}` : match.name);
  const rest = matches.length > MOST_MATCHES ? ` and ${matches.length - MOST_MATCHES} more` : "";
  byId("matches").replaceChildren(...(matches.length > 1 ? ["Matches:", ...matches.slice(0, MOST_MATCHES).map(offer), rest] : []));
}

// Groups and uncertainty each exist in one space, so asking for them goes there.
function changesFor(key, value) {
  if (key === "group") return { group: value, ...(value && { space: groupedSpace.dimensions, errors: false }) };
  if (key === "errors") return { errors: value, ...(value && { space: data.first, group: "" }) };
  if (key === "colour") return { colour: value, hidden: [] };
  const reframes = ["space", "x", "y", "z", "solid"].includes(key);
  return { [key]: key === "space" ? Number(value) : value, ...(reframes && { zoom: 1, across: 0, up: 0 }) };
}

function followAddress() {
  clearTimeout(addressTimer);
  const holdsView = location.hash.startsWith(ADDRESS);
  if (holdsView) wish = viewAt(location.hash);
  render();
  endSearch(onScreen.view.item);
  return holdsView;
}

fill("dimensions", data.spaces.map(({ dimensions, degenerate }) => [`${dimensions}-D${degenerate ? " (degenerate)" : ""}`, dimensions]));
fill("colour", [...(data.categories ? [["category", "category"]] : []), ["none", "none"], ...scales.map(({ name, key }) => [name, key])]);
fill("group", [["everyone", ""], ...(groupedSpace?.groups ?? []).map(({ name }) => [`${name} (${groupedSpace.dimensions}-D)`, name])]);
const offered = {
  group: groupedSpace,
  colour: data.categories || scales.length,
  "show-directions": chosenSpace.directions.length,
  "show-hulls": data.categories,
  "show-errors": chosenSpace.errors,
  "show-pictures": data.pictures,
};
for (const [id, isOffered] of Object.entries(offered)) byId(id).closest("label").hidden = !isOffered;
for (const [id, key] of Object.entries(MENUS)) byId(id).onchange = ({ target }) => change(changesFor(key, target.value));
for (const [id, key] of Object.entries(BOXES)) byId(id).onchange = ({ target }) => change(changesFor(key, target.checked));
byId("find").oninput = find;
byId("find").form.onsubmit = (event) => event.preventDefault();
listenToPlot();
addEventListener("hashchange", () => followAddress() && byId("explorer").scrollIntoView());
addEventListener("pageshow", followAddress); // after the browser has put back what it remembers of the controls
new ResizeObserver(() => byId("plot").clientWidth && render()).observe(byId("plot").parentElement);
if (followAddress()) byId("explorer").scrollIntoView();
