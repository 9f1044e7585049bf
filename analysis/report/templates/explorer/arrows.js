// Which directions get an arrow in a view, and how long it is.
const MOST_ARROWS = data.fromTexts ? 8 : 16;
const MOST_ON_A_PHONE = 6;
const FAINT = 0.2; // a correlation

// Pearson's, over the items that have a value and were not set apart.
function correlation(values, positions) {
  const rated = everyItem.filter((at) => values[at] !== null && !data.apart.includes(at));
  const [one, other] = [values, positions].map((list) => {
    const mean = rated.reduce((sum, at) => sum + list[at], 0) / rated.length;
    return rated.map((at) => list[at] - mean);
  });
  return { value: dot(one, other) / Math.sqrt(dot(one, one) * dot(other, other)) || 0, count: rated.length };
}

// Its strength is the correlation of its feature with the positions along the arrow.
function arrowOf(direction, { axes, along, positions }) {
  const own = axes.findIndex(({ key }) => key === `along-${direction.name}`);
  const parts = own < 0 ? along(direction.vector) : [0, 1, 2].map((at) => Number(at === own));
  const toward = parts.map((value) => value / (Math.hypot(...parts) || 1));
  const values = scales.find(({ key }) => key === `${data.fromTexts ? "along" : "by"}-${direction.name}`).values();
  const { value, count } = correlation(values, positions.map((position) => dot(position, toward)));
  return { ...direction, toward, strength: value, faint: value < Math.max(FAINT, 2 / Math.sqrt(count)) };
}

// The arrows to draw, those of the axes and the found ones first, and sentences that name the rest.
function chooseArrows(scene) {
  const isAxis = ({ name }) => scene.axes.some(({ key }) => key === `along-${name}`);
  const arrows = scene.space.directions.filter((one) => one.leads || isAxis(one)).map((one) => arrowOf(one, scene));
  const real = arrows.filter(({ grade }) => grade !== "not shown");
  const visible = real.filter(({ faint }) => !faint);
  visible.sort((one, other) => isAxis(other) - isAxis(one) || (one.grade === "weak") - (other.grade === "weak") || other.strength - one.strength);
  const most = scene.width < 500 ? MOST_ON_A_PHONE : MOST_ARROWS;
  const leftOut = [
    ["not shown to be a direction in this space", arrows.filter(({ grade }) => grade === "not shown")],
    ["too faint along these axes", real.filter(({ faint }) => faint)],
    ["for lack of room", visible.slice(most)],
  ];
  const key = [];
  if (visible.length) key.push("An arrow is as long as its correlation with the positions along it in this view, and would reach the ring at 1.");
  if (visible.length && !data.fromTexts) key.push(`It is solid where kappa reaches ${data.bar} in this space, and dashed where the direction is weak.`);
  for (const [reason, own] of leftOut) if (own.length) key.push(`No arrow (${reason}): ${own.map(({ name }) => name).join(", ")}.`);
  return { drawn: visible.slice(0, most), key };
}
