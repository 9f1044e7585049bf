// What stands below the plot: the legend, the neighbours and the two ends of a direction.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A button keeps its id when its list is made anew, which is how it keeps the keyboard's focus.
const button = (id, onclick, ...children) => element("button", { id, type: "button", onclick }, ...children);
const picture = (item, alt) => (data.pictures ? [element("img", { src: data.pictures[item], alt })] : []);
const rounded = (value) => String(Number(value.toPrecision(3)));

function legendOf(view) {
  if (view.colour === "none") return [];
  if (view.colour === "category") {
    return categories.map((name, at) => {
      const { colour, symbol } = categoryLook(name);
      const isHidden = view.hidden.includes(name);
      const toggle = () => change({ hidden: isHidden ? view.hidden.filter((one) => one !== name) : [...view.hidden, name] });
      const entry = button(`category-${at}`, toggle, shape("svg", { viewBox: "-1.4 -1.4 2.8 2.8", "aria-hidden": true }, shape("path", { d: symbol, fill: colour })), name);
      entry.setAttribute("aria-pressed", !isHidden);
      return entry;
    });
  }
  const { name, ends, values } = scales.find(({ key }) => key === view.colour);
  const [low, high] = rangeOf(values()).map((end, at) => element("span", {}, `${rounded(end)} ${ends[at] && `(${ends[at]})`}`));
  const scale = element("span", { className: "scale", style: `background: linear-gradient(to right, ${VIRIDIS})` });
  return [element("b", {}, name), low, scale, high];
}

function list(id, entries) {
  const row = ([item, value], at) => element("li", {}, button(`${id}-${at}`, () => select(item), ...picture(item, ""), data.items[item]), ` ${value}`);
  byId(id).replaceChildren(...entries.map(row));
}

function fillPanel({ view, axes: [across], positions }) {
  byId("legend").replaceChildren(...legendOf(view));
  const item = data.items.indexOf(view.item);
  byId("neighbours").hidden = item < 0;
  byId("portrait").replaceChildren(...(item < 0 ? [] : picture(item, view.item)));
  if (item >= 0) {
    list("by-rating", data.judged.lists[item]);
    list("by-distance", byDistance(view, item).map(([other, distance]) => [other, rounded(distance)]));
  }
  byId("ends").hidden = !across.grade;
  if (across.grade) {
    const ordered = everyItem.toSorted((one, other) => positions[other][0] - positions[one][0]).map((one) => [one, ""]);
    byId("most-heading").textContent = `Farthest along ${across.name}`;
    byId("least-heading").textContent = "At the other end";
    list("most-along", ordered.slice(0, data.listed));
    list("least-along", ordered.slice(-data.listed).reverse());
  }
}
