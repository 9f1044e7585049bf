// The view is the explorer's whole state. The controls, the plot and the page's address all follow from it.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("explorer-data").textContent);
const everyItem = data.items.map((_, at) => at);
const chosenSpace = data.spaces.find((space) => space.dimensions === data.first);
const categories = [...new Set(data.categories)].sort();
const MOST_ZOOM = 64;
const CAMERA = { zoom: 1, across: 0, up: 0, turn: 0.5, tilt: 0.3 };
const USUAL = {
  space: data.first,
  x: "",
  y: "",
  z: "",
  solid: false,
  colour: data.categories ? "category" : "none",
  group: "",
  directions: true,
  hulls: false,
  errors: false,
  pictures: false,
  item: "",
  hidden: [],
  ...CAMERA,
};

const dot = (one, other) => one.reduce((sum, value, at) => sum + value * other[at], 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const spaceOf = (view) => data.spaces.find((space) => space.dimensions === view.space);
const pointsOf = (view) => (spaceOf(view).groups.find(({ name }) => name === view.group) ?? spaceOf(view)).points;

// An axis is one of the space's own, or a direction.
function axesOf({ dimensions, directions }) {
  const own = Array.from({ length: dimensions }, (_, axis) => ({
    key: `${axis + 1}`,
    name: `dimension ${axis + 1}`,
    vector: Array.from({ length: dimensions }, (_, at) => Number(at === axis)),
    ends: ["", ""],
  }));
  const named = directions.map((direction) => ({ ...direction, key: `along-${direction.name}` }));
  return data.fromTexts ? [...named.filter(({ leads }) => leads), ...named.filter(({ leads }) => !leads), ...own] : [...own, ...named];
}

// What the points can be coloured by: the rated features, or for texts the positions along the terms.
const scales = [
  ...data.features.map((feature) => ({ ...feature, key: `by-${feature.name}`, values: () => feature.values })),
  ...(data.fromTexts ? chosenSpace.directions : []).map(({ name, vector, ends }) => ({
    name,
    ends,
    key: `along-${name}`,
    values: () => chosenSpace.points.map((point) => dot(point, vector)),
  })),
];

// The nearest view that can be drawn. The wish itself is kept, so an axis comes back with a space that has it.
function possible(wish) {
  const view = { ...wish, space: spaceOf(wish) ? wish.space : data.first };
  const space = spaceOf(view);
  const keys = axesOf(space).map(({ key }) => key);
  for (const axis of ["x", "y", "z"]) {
    if (!keys.includes(view[axis])) view[axis] = "";
  }
  for (const axis of ["x", "y", "z"]) {
    view[axis] ||= keys.find((key) => key !== view.x && key !== view.y) ?? keys[0];
  }
  if (view.colour !== "none" && !scales.some(({ key }) => key === view.colour)) view.colour = USUAL.colour;
  if (!space.groups.some(({ name }) => name === view.group)) view.group = "";
  if (!data.items.includes(view.item)) view.item = "";
  view.solid &&= space.dimensions > 2;
  view.directions &&= space.directions.length > 0;
  view.hulls &&= Boolean(data.categories);
  view.errors &&= Boolean(space.errors) && !view.group;
  view.pictures &&= Boolean(data.pictures);
  view.hidden = view.colour === "category" ? view.hidden.filter((name) => categories.includes(name)) : [];
  view.zoom = clamp(view.zoom, 1, MOST_ZOOM);
  view.tilt = clamp(view.tilt, -1.4, 1.4);
  return view;
}

const ADDRESS = "#explorer?";

function addressOf(view) {
  const entries = Object.entries(view).flatMap(([key, value]) => {
    if (Array.isArray(value)) return value.map((one) => [key, one]);
    if (value === USUAL[key] && key !== "space") return [];
    return [[key, typeof value === "number" ? Number(value.toFixed(3)) : value]];
  });
  return ADDRESS + new URLSearchParams(entries);
}

function viewAt(address) {
  const given = new URLSearchParams(address.slice(ADDRESS.length));
  const read = (key, usual) => {
    if (Array.isArray(usual)) return given.getAll(key);
    if (!given.has(key)) return usual;
    if (typeof usual === "boolean") return given.get(key) === "true";
    if (typeof usual === "number") return Number.isFinite(Number(given.get(key))) ? Number(given.get(key)) : usual;
    return given.get(key);
  };
  return Object.fromEntries(Object.entries(USUAL).map(([key, usual]) => [key, read(key, usual)]));
}
