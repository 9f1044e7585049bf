(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("explorer-data").textContent);
  const SYMBOLS = ["circle", "square", "diamond", "cross", "x"];
  const MOST_NAMES = 30;
  const MOST_ARROWS = 16;
  const MOST_TERM_ARROWS = 8;
  const FAINT = 0.2; // a correlation
  const everyItem = data.items.map((_, at) => at);
  let selected = -1;

  // plotly reads tags and entities in its text, so names are escaped for it. Elsewhere they go in as text nodes.
  const plain = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const brief = (name) => plain([...name].length > 26 ? [...name].slice(0, 25).join("") + "…" : name);
  const dot = (one, other) => one.reduce((sum, value, at) => sum + value * other[at], 0);
  const space = () => data.spaces.find((one) => one.dimensions === Number(byId("dimensions").value));
  const isOn = (id) => byId(id).checked && !byId(id).disabled;

  function fill(id, options, value) {
    byId(id).replaceChildren(...options.map(([text, key]) => new Option(text, key)));
    byId(id).value = value;
  }

  // An axis is a name and a unit vector: one of the space's own, or a direction.
  function axesOf({ dimensions, directions }) {
    const own = Array.from({ length: dimensions }, (_, axis) => [
      `dimension ${axis + 1}`,
      Array.from({ length: dimensions }, (_, at) => Number(at === axis)),
    ]);
    const named = directions.map(([name, vector, grade]) => [grade === "holds" ? name : `${name} (${grade})`, vector]);
    return data.fromTexts ? [...named, ...own] : [...own, ...named];
  }

  function chooseSpace() {
    const { dimensions, directions } = space();
    const options = axesOf(space()).map(([name], at) => [name, at]);
    ["axis-x", "axis-y", "axis-z"].forEach((id, at) => fill(id, options, Math.min(at, dimensions - 1)));
    byId("show-3d").disabled = dimensions < 3;
    byId("axis-y").disabled = dimensions < 2;
    byId("show-directions").disabled = !directions.length;
    draw();
  }

  // Andrew's monotone chain.
  function hull(points) {
    const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    const half = (ordered) =>
      ordered.reduce((chain, point) => {
        while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 0) chain.pop();
        return [...chain, point];
      }, []);
    const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
    return [...half(sorted), ...half(sorted.toReversed())];
  }

  function trace(points, solid, more) {
    const [x, y, z] = [0, 1, 2].map((axis) => points.map((point) => point[axis]));
    return { type: solid ? "scatter3d" : "scatter", x, y, ...(solid && { z }), showlegend: false, hoverinfo: "skip", ...more };
  }

  function itemTraces(points, solid) {
    const size = (data.items.length > 200 ? 6 : 10) * (solid ? 0.55 : 1);
    const dots = (members, marker, more) =>
      trace(members.map((at) => points[at]), solid, {
        mode: data.items.length <= MOST_NAMES ? "markers+text" : "markers",
        text: members.map((at) => brief(data.items[at])),
        textposition: "top center",
        hovertext: members.map((at) => plain(data.items[at])),
        hoverinfo: "text",
        customdata: members,
        marker: { size, opacity: data.items.length > 200 ? 0.45 : 1, ...marker },
        ...more,
      });
    const feature = data.features[byId("colour").value];
    const groups = [...new Set(data.categories)].sort().map((name, at) => ({
      name,
      members: everyItem.filter((item) => data.categories[item] === name),
      color: data.colours[at % data.colours.length],
      symbol: SYMBOLS[Math.floor(at / data.colours.length) % SYMBOLS.length],
    }));
    const hulls = (isOn("show-hulls") ? groups : []).map(({ members, color }) => {
      const own = members.map((at) => points[at]);
      return solid && own.length > 3
        ? trace(own, solid, { type: "mesh3d", alphahull: 0, color, opacity: 0.2, meta: "hull" })
        : trace(solid ? [...own, own[0]] : hull(own), solid, { mode: "lines", fill: "toself", fillcolor: color + "22", line: { color, width: 1 }, meta: "hull" });
    });
    if (feature) {
      const [name, values] = feature;
      const rated = everyItem.filter((at) => values[at] !== null);
      const colorbar = { title: { text: brief(name), side: "right" }, thickness: 12 };
      const unrated = dots(everyItem.filter((at) => values[at] === null), { color: "#bbb" });
      return [...hulls, unrated, dots(rated, { color: rated.map((at) => values[at]), colorscale: "Viridis", colorbar })];
    }
    if (byId("colour").value !== "category") return [...hulls, dots(everyItem, { color: data.colours[0] })];
    return [...hulls, ...groups.map(({ name, members, color, symbol }) => dots(members, { color, symbol }, { name: brief(name), showlegend: true }))];
  }

  // Pearson's, over the items that have a value and were not set apart.
  function correlation(values, positions) {
    const rated = everyItem.filter((at) => values[at] !== null && !data.apart.includes(at));
    const [one, other] = [values, positions].map((list) => {
      const mean = rated.reduce((sum, at) => sum + list[at], 0) / rated.length;
      return rated.map((at) => list[at] - mean);
    });
    return { value: dot(one, other) / Math.sqrt(dot(one, one) * dot(other, other)) || 0, count: rated.length };
  }

  // How strong a direction is in this view: the correlation of its feature with the positions along its arrow.
  function arrowOf([name, vector, grade], project, points) {
    const length = Math.hypot(...project(vector)) || 1;
    const toward = project(vector).map((value) => value / length);
    const values = data.fromTexts ? space().points.map((point) => dot(point, vector)) : data.features.find(([own]) => own === name)[1];
    const { value, count } = correlation(values, points.map((point) => dot(point, toward)));
    return { name, grade, toward, strength: value, faint: value < Math.max(FAINT, 2 / Math.sqrt(count)) };
  }

  // The arrows to draw, the found ones first, and a key that names the rest.
  function chooseArrows(project, points) {
    const arrows = space().directions.map((direction) => arrowOf(direction, project, points));
    const real = arrows.filter(({ grade }) => grade !== "not shown");
    const visible = real.filter(({ faint }) => !faint);
    visible.sort((one, other) => (one.grade === "weak") - (other.grade === "weak") || other.strength - one.strength);
    const most = data.fromTexts ? MOST_TERM_ARROWS : MOST_ARROWS;
    const leftOut = [
      ["not shown to be a direction in this space", arrows.filter(({ grade }) => grade === "not shown")],
      ["too faint along these axes", real.filter(({ faint }) => faint)],
      ["for lack of room", visible.slice(most)],
    ];
    const key = [];
    if (visible.length) key.push("A line is as long as its feature's correlation with it in this view.");
    if (visible.length && !data.fromTexts) key.push(`It is solid where kappa reaches ${data.bar} in this space, and dashed where the direction is weak.`);
    for (const [reason, own] of leftOut) if (own.length) key.push(`No line (${reason}): ${own.map(({ name }) => name).join(", ")}.`);
    return { drawn: visible.slice(0, most), key: key.join(" ") };
  }

  function arrowTrace({ name, grade, toward, strength }, reach, solid) {
    const tip = toward.map((value) => value * strength * reach);
    const weak = grade === "weak";
    return trace([tip.map(() => 0), tip], solid, {
      mode: "lines+text",
      text: ["", weak ? brief(name) : `<b>${brief(name)}</b>`],
      textposition: tip[1] < 0 ? "bottom center" : "top center",
      line: { color: weak ? "#777" : "#222", width: (solid ? 4 : 1.5) * (weak ? 0.7 : 1), dash: weak ? "dash" : "solid" },
      meta: "direction",
    });
  }

  function draw() {
    const solid = isOn("show-3d");
    const line = space().dimensions < 2;
    byId("axis-z").disabled = !solid;
    const axes = ["axis-x", "axis-y", "axis-z"].slice(0, solid ? 3 : 2).map((id) => axesOf(space())[byId(id).value]);
    const project = (vector) => axes.map(([, axis], at) => (line && at ? 0 : dot(vector, axis)));
    const points = space().points.map(project);
    const traces = itemTraces(points, solid);
    const { drawn, key } = isOn("show-directions") ? chooseArrows(project, points) : { drawn: [], key: "" };
    const reach = Math.max(...points.map((point) => Math.hypot(...point)));
    traces.push(...drawn.map((arrow) => arrowTrace(arrow, reach, solid)));
    byId("arrow-key").textContent = key;
    if (selected >= 0) {
      const marker = { size: solid ? 10 : 20, symbol: "circle-open", color: "#222", line: { width: 2 } };
      traces.push(trace([points[selected]], solid, { mode: "markers+text", text: [`<b>${brief(data.items[selected])}</b>`], textposition: "bottom center", marker, meta: "selected" }));
    }
    const [xaxis, yaxis, zaxis] = axes.map(([name]) => ({ title: { text: brief(name) }, zeroline: false }));
    const layout = {
      margin: { l: 50, r: 10, t: 30, b: 45 },
      title: { text: data.simulated ? "simulated data" : "", font: { size: 12 } },
      legend: byId("plot").clientWidth < 600 ? { orientation: "h", y: -0.2 } : {},
      hovermode: "closest",
      uirevision: [space().dimensions, ...axes.map(([name]) => name)].join(),
      ...(solid ? { scene: { xaxis, yaxis, zaxis, aspectmode: "data" } } : { xaxis, yaxis: { ...yaxis, scaleanchor: "x", visible: !line } }),
    };
    const buttons = solid ? ["resetCameraDefault3d"] : ["zoom2d", "pan2d", "resetScale2d"];
    Plotly.react("plot", traces, layout, { responsive: true, displaylogo: false, modeBarButtons: [buttons] });
    listNeighbours();
  }

  function listNeighbours() {
    byId("neighbours").hidden = selected < 0;
    const nothing = byId("find").value.trim() ? "No item has that name." : "Click a point or type a name to see its neighbours.";
    byId("found").textContent = selected < 0 ? nothing : `Neighbours of ${data.items[selected]}`;
    if (selected < 0) return;
    const { points } = space();
    const byDistance = everyItem
      .filter((at) => at !== selected)
      .map((at) => [at, Math.hypot(...points[at].map((value, axis) => value - points[selected][axis]))])
      .sort((one, other) => one[1] - other[1]);
    const entry = ([at, value]) => {
      const [row, button] = ["li", "button"].map((tag) => document.createElement(tag));
      button.textContent = data.items[at];
      button.onclick = () => select(at);
      row.append(button, ` ${Number(value.toPrecision(3))}`);
      return row;
    };
    byId("by-rating").replaceChildren(...data.neighbours[selected].map(entry));
    byId("by-distance").replaceChildren(...byDistance.slice(0, 8).map(entry));
  }

  function select(at) {
    selected = at;
    byId("find").value = data.items[at];
    draw();
  }

  function find() {
    const fold = (name) => name.normalize("NFKC").toLowerCase();
    const typed = byId("find").value.trim();
    const tests = [(name) => name === typed, (name) => fold(name) === fold(typed), (name) => fold(name).includes(fold(typed))];
    selected = typed ? (tests.map((test) => data.items.findIndex(test)).find((at) => at >= 0) ?? -1) : -1;
    draw();
  }

  fill("dimensions", data.spaces.map((one) => [`${one.dimensions}-D${one.degenerate ? " (degenerate)" : ""}`, one.dimensions]), data.first);
  const byCategory = data.categories ? [["category", "category"]] : [];
  fill("colour", [...byCategory, ["none", "none"], ...data.features.map(([name], at) => [name, at])], data.categories ? "category" : "none");
  byId("item-names").replaceChildren(...data.items.map((name) => new Option("", name)));
  byId("show-hulls").disabled = !data.categories;
  byId("dimensions").onchange = chooseSpace;
  byId("find").oninput = find;
  for (const id of ["axis-x", "axis-y", "axis-z", "colour", "show-3d", "show-directions", "show-hulls"]) byId(id).onchange = draw;
  chooseSpace();
  byId("plot").on("plotly_click", ({ points: [point] }) => {
    // In 3-D, plotly reports a click again at every redraw while the button is down.
    if (point.customdata !== undefined && point.customdata !== selected) setTimeout(select, 0, point.customdata);
  });
})();
