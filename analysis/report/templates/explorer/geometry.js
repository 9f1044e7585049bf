// From a space to the screen.
const CHI_SQUARED_95 = 5.991; // with two degrees of freedom
const GOLDEN = 0.618034; // its multiples spread evenly
const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);

// The 3-D view turns about the vertical and then tilts towards the reader, so Up always stays upright.
function turned([x, y, z], { solid, turn, tilt }) {
  if (!solid) return [x, y, 0];
  const forward = x * Math.sin(turn) + z * Math.cos(turn);
  return [x * Math.cos(turn) - z * Math.sin(turn), y * Math.cos(tilt) - forward * Math.sin(tilt), y * Math.sin(tilt) + forward * Math.cos(tilt)];
}

function sceneOf(view, width, height) {
  const space = spaceOf(view);
  const known = axesOf(space);
  const keys = [view.x, view.y, view.z].slice(0, view.solid ? 3 : Math.min(space.dimensions, 2));
  const axes = keys.map((key) => known.find((axis) => axis.key === key));
  const along = (vector) => [0, 1, 2].map((at) => (axes[at] ? dot(vector, axes[at].vector) : 0));
  const positions = pointsOf(view).map(along);
  if (space.dimensions < 2) positions.forEach((position, item) => (position[1] = ((item * GOLDEN) % 1) - 0.5));
  const framed = view.group ? [...positions, ...space.points.map(along)] : positions;
  const radius = largest(framed.map((position) => Math.hypot(...position))) || 1;
  const [wide, high] = [0, 1].map((at) => (view.solid ? radius : largest(framed.map((position) => Math.abs(position[at])))));
  const scale = view.zoom * Math.min((width / 2 - 36) / (wide || radius), (height / 2 - 30) / high);
  const toScreen = (position) => {
    const [x, y, depth] = turned(position, view);
    return [width / 2 + scale * (x - view.across), height / 2 - scale * (y - view.up), depth / radius];
  };
  const shown = everyItem.filter((item) => !view.hidden.includes(data.categories?.[item]));
  const isInside = ([x, y], margin = 0) => x >= margin && x <= width - margin && y >= margin && y <= height - margin;
  return { view, space, axes, along, positions, radius, scale, toScreen, spots: positions.map(toScreen), shown, isInside, width, height };
}

// Andrew's monotone chain.
function hull(points) {
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const half = (ordered) => {
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 0) chain.pop();
      chain.push(point);
    }
    return chain;
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(sorted), ...half(sorted.toReversed())];
}

// A function from an item's covariance in the space, given row by row, to its 95% region on the screen.
function regionsIn({ view, space, along, scale }) {
  const units = axesOf(space).filter(({ grade }) => !grade).map(({ vector }) => turned(along(vector), view));
  const between = (covariance, one, other) =>
    covariance.reduce((sum, value, at) => sum + value * units[Math.floor(at / units.length)][one] * units[at % units.length][other], 0);
  return (covariance) => {
    const [xx, yy, xy] = [between(covariance, 0, 0), between(covariance, 1, 1), between(covariance, 0, 1)];
    const gap = Math.hypot((xx - yy) / 2, xy);
    const [rx, ry] = [gap, -gap].map((part) => Math.max(scale * Math.sqrt(CHI_SQUARED_95 * Math.max((xx + yy) / 2 + part, 0)), 1));
    return { rx, ry, degrees: (-90 / Math.PI) * Math.atan2(2 * xy, xx - yy) };
  };
}

// Each item's others, the nearest first, as pairs of an item and its distance.
function byDistance(view, item) {
  const points = pointsOf(view);
  return everyItem
    .filter((other) => other !== item)
    .map((other) => [other, Math.hypot(...points[other].map((value, axis) => value - points[item][axis]))])
    .sort((one, other) => one[1] - other[1])
    .slice(0, data.listed);
}
