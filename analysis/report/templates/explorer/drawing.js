// The plot. Names go in as text nodes, and so stay text.
const SYMBOLS = ["M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0", "M-.9-.9h1.8v1.8h-1.8z", "M0-1.2L1.2 1h-2.4z", "M0-1.3L1.3 0 0 1.3-1.3 0z", "M0 1.2L1.2-1h-2.4z"];
const VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"];
const MOST_NAMES = 120;
const MOST_TRIES = 600;
const MOST_REGIONS = 150;
const PICTURE = 44; // pixels
const SKEWED = 0.2; // a cosine
const FAR_GAPS = [8, 18, 30, 45, 65, 90, 120];

const brief = (name) => ([...name].length > 28 ? `${[...name].slice(0, 18).join("")}…${[...name].slice(-9).join("")}` : name);

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const line = ([x1, y1], [x2, y2], look, more) => shape("line", { x1, y1, x2, y2, class: look, ...more });

function categoryLook(name) {
  const at = categories.indexOf(name);
  return { colour: data.colours[at % data.colours.length], symbol: SYMBOLS[Math.floor(at / data.colours.length) % SYMBOLS.length] };
}

function rangeOf(values) {
  const given = values.filter((value) => value !== null);
  return [-largest(given.map((value) => -value)), largest(given)];
}

// A function from an item to its colour and symbol.
function looksIn(view) {
  if (view.colour === "category") return (item) => categoryLook(data.categories[item]);
  if (view.colour === "none") return () => ({ colour: data.colours[0], symbol: SYMBOLS[0] });
  const values = scales.find(({ key }) => key === view.colour).values();
  const [low, high] = rangeOf(values);
  return (item) => {
    const place = ((values[item] - low) / (high - low || 1)) * (VIRIDIS.length - 1);
    const at = Math.min(Math.floor(place), VIRIDIS.length - 2);
    const colour = `color-mix(in srgb, ${VIRIDIS[at]}, ${VIRIDIS[at + 1]} ${Math.round(100 * (place - at))}%)`;
    return { colour: values[item] === null ? "#bbb" : colour, symbol: SYMBOLS[0] };
  };
}

// Text beside a spot, or nothing if there is no room. What is important may go far, and cover dots.
function label(room, spot, text, { look = "", heading = 0, isImportant = false, gap = 8 }) {
  const width = textWidth(text, look.includes("strong"));
  const gaps = isImportant ? FAR_GAPS.map((far) => far + gap - FAR_GAPS[0]) : [gap];
  const box = room.beside(spot, width, { gaps: gaps.slice(0, 2), heading }) ?? (isImportant && room.beside(spot, width, { gaps, heading, bearable: 1 }));
  if (!box) return [];
  const edge = [clamp(spot[0], box[0] - width / 2, box[0] + width / 2), clamp(spot[1], box[1] - LINE_HEIGHT / 2, box[1] + LINE_HEIGHT / 2)];
  const isFar = Math.hypot(edge[0] - spot[0], edge[1] - spot[1]) > gap + 6;
  return [...(isFar ? [line(spot, edge, "leader")] : []), shape("text", { x: box[0], y: box[1], class: look }, text)];
}

function axisTitle({ name, ends: [low, high], grade }) {
  const remark = grade && grade !== "holds" ? ` (${grade})` : "";
  return low ? `${brief(low)} ← ${brief(name)}${remark} → ${brief(high)}` : `${brief(name)}${remark} →`;
}

function drawAxes({ view, axes, toScreen, radius, width, height }, room, layers) {
  const [x, y] = toScreen([0, 0, 0]);
  if (view.solid) {
    axes.forEach((axis, at) => {
      const [from, to] = [-radius, radius].map((end) => toScreen([0, 1, 2].map((other) => (other === at ? end : 0))));
      const spot = [clamp(to[0], 10, width - 10), clamp(to[1], 10, height - 10)];
      const text = axis.ends[1] ? `${brief(axis.name)}: ${brief(axis.ends[1])}` : brief(axis.name);
      layers.below.push(line(from, to, "axis", { "data-axis": axis.name }));
      layers.text.push(...label(room, spot, text, { look: "title", heading: Math.atan2(to[1] - y, to[0] - x), isImportant: true }));
    });
    return;
  }
  const [across, up] = axes.map(axisTitle);
  layers.below.push(line([0, y], [width, y], "guide"), line([x, 0], [x, height], "guide"));
  layers.text.push(shape("text", { x: width / 2, y: height - 10, class: "title" }, across));
  room.take([width / 2, height - 10, textWidth(across), LINE_HEIGHT], 2);
  if (!up) return;
  layers.text.push(shape("text", { transform: `translate(10 ${height / 2}) rotate(-90)`, class: "title" }, up));
  room.take([10, height / 2, LINE_HEIGHT, textWidth(up)], 2);
}

function drawArrows(scene, arrows, room, layers) {
  const { view, toScreen, scale, width, height, isInside } = scene;
  const centre = toScreen([0, 0, 0]);
  const isLine = view.space < 2;
  const ring = view.zoom * 0.4 * Math.min(width, height);
  if (arrows.length) layers.below.push(shape("circle", { cx: centre[0], cy: centre[1], r: ring, class: "guide", id: "ring" }));
  for (const [at, { name, ends, grade, toward, strength }] of arrows.entries()) {
    const lift = isLine ? (at - (arrows.length - 1) / 2) * 1.5 * LINE_HEIGHT : 0; // or all would lie on each other
    const [origin, tip] = [centre, toScreen(toward.map((value) => (value * strength * ring) / scale))].map(([x, y]) => [x, y + lift]);
    const heading = Math.atan2(tip[1] - origin[1], tip[0] - origin[0]);
    const look = grade === "weak" ? "arrow faint" : "arrow";
    const head = { d: "M-8-4L0 0-8 4", class: look, transform: `translate(${tip[0]} ${tip[1]}) rotate(${(heading * 180) / Math.PI})` };
    layers.marks.push(line(origin, tip, look, { "data-direction": name }), shape("path", head));
    const text = ends[1] ? `${brief(name)}: ${brief(ends[1])}` : brief(name);
    const how = { look: grade === "weak" ? "direction" : "direction strong", heading, isImportant: true };
    if (isInside(tip)) layers.text.push(...label(room, tip, text, how));
  }
}

// Hulls, regions of uncertainty and each item's move from everyone's space. Returns sentences that explain them.
function drawSurroundings(scene, inView, marked, lookOf, layers) {
  const { view, space, spots, shown, toScreen, along } = scene;
  const key = [];
  for (const name of view.hulls ? categories : []) {
    const corners = hull(shown.filter((item) => data.categories[item] === name).map((item) => spots[item].slice(0, 2)));
    const { colour } = categoryLook(name);
    if (corners.length) layers.below.push(shape("polygon", { points: corners.join(" "), fill: `${colour}22`, stroke: colour, class: "hull" }));
  }
  if (view.errors) {
    const regionOf = regionsIn(scene);
    const step = Math.ceil(inView.length / MOST_REGIONS);
    for (const item of inView.filter((item, at) => at % step === 0 || marked.includes(item))) {
      const { rx, ry, degrees } = regionOf(space.errors[item]);
      const place = `translate(${spots[item][0]} ${spots[item][1]}) rotate(${degrees})`;
      const style = `fill: ${lookOf(item).colour}; fill-opacity: 0.06; stroke: ${lookOf(item).colour}; stroke-opacity: 0.5`;
      layers.below.push(shape("ellipse", { rx, ry, transform: place, style, "data-item": data.items[item] }));
    }
    key.push(`An ellipse is the 95% region of an item's place with other raters.${step > 1 ? " Only some are drawn: zoom in for all." : ""}`);
  }
  if (view.group) {
    for (const item of inView) layers.below.push(line(toScreen(along(space.points[item])), spots[item], "move"));
    key.push(`This is the space of the group ${view.group} alone. A grey line leads to each item from its place in everyone's space.`);
  }
  return key;
}

// Draws the items as dots, or as the pictures that fit. Returns those that can be seen.
function drawItems({ view, spots }, inView, marked, lookOf, room, layers) {
  if (view.pictures) {
    const fitting = [...marked, ...inView].filter((item) => {
      const box = [...spots[item].slice(0, 2), PICTURE - CELL, PICTURE - CELL];
      const fits = inView.includes(item) && room.isFree(box, 0);
      if (fits) room.take(box, 1);
      return fits;
    });
    for (const item of fitting) {
      const place = { x: spots[item][0] - PICTURE / 2, y: spots[item][1] - PICTURE / 2, width: PICTURE, height: PICTURE };
      const frame = shape("rect", { ...place, fill: "none", style: `stroke: ${lookOf(item).colour}; stroke-width: 1.5` });
      layers.items.push(shape("image", { ...place, href: data.pictures[item], class: "point", "data-item": data.items[item] }), frame);
    }
    return fitting;
  }
  const isCrowded = inView.length > 200;
  for (const item of inView.toSorted((one, other) => spots[one][2] - spots[other][2])) {
    const [x, y, depth] = spots[item];
    const size = (isCrowded ? 3 : 5) * (1 + 0.35 * depth);
    const { colour, symbol } = lookOf(item);
    const style = `fill: ${colour}; opacity: ${isCrowded ? 0.6 : 1}`;
    layers.items.push(shape("path", { d: symbol, transform: `translate(${x} ${y}) scale(${size})`, style, class: "point", "data-item": data.items[item] }));
    room.take([x, y, size, size], 1);
  }
  return inView;
}

// Returns the items that can be seen, and sentences that explain the plot.
function draw(scene) {
  const { view, spots, shown, isInside, width, height } = scene;
  const room = new Room(width, height);
  const layers = { below: [], items: [], marks: [], text: [] };
  const lookOf = looksIn(view);
  const inView = shown.filter((item) => isInside(spots[item]));
  const selected = data.items.indexOf(view.item);
  const [byJudgement, inSpace] = selected < 0 ? [[], []] : [data.judged.lists[selected], byDistance(view, selected)].map((list) => list.map(([item]) => item));
  const marked = selected < 0 ? [] : [...new Set([selected, ...byJudgement, ...inSpace])].filter((item) => inView.includes(item));

  room.take([width - 70, 20, 140, 40], 2); // the zoom buttons
  const { offsetLeft, offsetWidth: side } = byId("portrait");
  if (data.pictures && view.item) room.take([offsetLeft + side / 2, side / 2 + 5, side, side], 2);
  if (data.simulated) layers.text.push(...label(room, [width, height - 10], "simulated data", { isImportant: true }));
  const seen = drawItems(scene, inView, marked, lookOf, room, layers);
  drawAxes(scene, room, layers);
  const arrows = view.directions ? chooseArrows(scene) : { drawn: [], key: [] };
  drawArrows(scene, arrows.drawn, room, layers);
  const key = [...arrows.key, ...drawSurroundings(scene, inView, marked, lookOf, layers)];
  if (scene.axes.some((axis, at) => scene.axes.slice(at + 1).some(({ vector }) => Math.abs(dot(axis.vector, vector)) > SKEWED))) {
    key.push("These axes are not at right angles in the space, so the view is skewed.");
  }
  if (view.space < 2) key.unshift("This space is a line. Items are spread up and down only so that they can be seen.");
  if (view.pictures && seen.length < inView.length) key.unshift(`${seen.length} of the ${inView.length} items in view have room for their picture. Zoom in for more.`);

  const gap = view.pictures ? PICTURE / 2 + 3 : 9;
  for (const item of marked.filter((one) => seen.includes(one))) {
    const [cx, cy] = spots[item];
    const isSelected = item === selected;
    if (inSpace.includes(item)) layers.below.push(line(spots[selected], spots[item], "near"));
    if (isSelected || byJudgement.includes(item)) {
      layers.marks.push(shape("circle", { cx, cy, r: view.pictures ? 0.7 * PICTURE : 9, class: isSelected ? "ring selected" : "ring", "data-item": data.items[item] }));
    }
    layers.text.push(...label(room, spots[item], brief(data.items[item]), { look: isSelected ? "name strong" : "name", isImportant: true, gap: gap + 3 }));
  }
  const offCentre = (item) => Math.hypot(spots[item][0] - width / 2, spots[item][1] - height / 2);
  const others = view.pictures ? [] : seen.filter((item) => !marked.includes(item)).sort((one, other) => offCentre(other) - offCentre(one));
  const most = layers.text.length + Math.min(MOST_NAMES, (width * height) / (others.length > MOST_NAMES ? 9000 : 3000));
  for (const item of others.slice(0, MOST_TRIES)) {
    if (layers.text.length < most) layers.text.push(...label(room, spots[item], brief(data.items[item]), { look: "name", gap }));
  }
  const hover = shape("text", { id: "hover", class: "strong" });
  byId("plot").replaceChildren(...Object.values(layers).map((nodes) => shape("g", {}, ...nodes)), hover);
  return { seen, key };
}
