// Clicks, drags, keys and the wheel on the plot.
const NEAR = 24; // pixels, within which a finger finds an item
const STILL = 5; // pixels, below which a drag is a click
const KEY_STEP = 30;
const ZOOM_STEP = 1.6;
const KEY_MOVES = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function itemAt(event) {
  const { left, top } = byId("plot").getBoundingClientRect();
  const gap = (item) => Math.hypot(onScreen.spots[item][0] + left - event.clientX, onScreen.spots[item][1] + top - event.clientY);
  return onScreen.seen.filter((item) => gap(item) < NEAR).sort((one, other) => gap(one) - gap(other))[0];
}

function move(dx, dy) {
  const { view, scale } = onScreen;
  if (view.solid) change({ turn: view.turn - dx / 150, tilt: view.tilt + dy / 150 });
  else change({ across: view.across - dx / scale, up: view.up + dy / scale });
}

// About the selected item, if there is one.
function zoomBy(factor) {
  const { view, positions } = onScreen;
  const zoom = clamp(view.zoom * factor, 1, MOST_ZOOM);
  const [across, up] = view.item ? turned(positions[data.items.indexOf(view.item)], view) : [view.across, view.up];
  change(zoom === 1 ? { zoom, across: 0, up: 0 } : { zoom, across, up });
}

function hover(item) {
  const text = byId("hover");
  text.textContent = item === undefined ? "" : data.items[item];
  if (item === undefined) return;
  const [x, y] = onScreen.spots[item];
  const half = textWidth(text.textContent, true) / 2;
  text.setAttribute("x", clamp(x, half, onScreen.width - half));
  text.setAttribute("y", Math.max(y - 16, 8));
}

function listenToPlot() {
  const plot = byId("plot");
  let drag = null;
  plot.onpointerdown = (event) => {
    if (!event.isPrimary || event.button) return;
    drag = { x: event.clientX, y: event.clientY, hasMoved: false };
    plot.setPointerCapture(event.pointerId);
  };
  plot.onpointermove = (event) => {
    if (!drag) return hover(itemAt(event));
    const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
    if (!event.isPrimary || (!drag.hasMoved && Math.hypot(dx, dy) < STILL)) return;
    const mayBeScrolling = event.pointerType === "touch" && onScreen.view.zoom === 1;
    if (mayBeScrolling && !drag.hasMoved && Math.abs(dy) > Math.abs(dx)) return;
    drag = { x: event.clientX, y: event.clientY, hasMoved: true };
    move(dx, dy);
  };
  plot.onpointerup = (event) => {
    if (drag && !drag.hasMoved) select(itemAt(event));
    drag = null;
  };
  plot.onpointercancel = () => (drag = null);
  plot.onpointerleave = () => hover(undefined);
  plot.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in KEY_MOVES) move(...KEY_MOVES[event.key].map((step) => step * KEY_STEP));
    else if (["+", "=", "-"].includes(event.key)) zoomBy(event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
    else return;
    event.preventDefault();
  };
  // A pinch on a touchpad arrives as the wheel with Ctrl. The wheel alone scrolls the page.
  const onWheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -50, 50) / 100));
  };
  plot.addEventListener("wheel", onWheel, { passive: false });
  byId("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
  byId("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
  byId("zoom-reset").onclick = () => change(CAMERA);
}
