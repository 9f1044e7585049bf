// Which parts of the plot are taken, so that no name or picture covers another.
const CELL = 4; // pixels
const LINE_HEIGHT = 14;
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, isStrong) {
  ruler.font = `${isStrong ? 700 : 400} 12px system-ui, sans-serif`;
  return ruler.measureText(text).width + 4;
}

// A box is its centre, its width and its height.
class Room {
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.columns = Math.ceil(width / CELL) + 1;
    this.taken = new Uint8Array(this.columns * (Math.ceil(height / CELL) + 1));
  }

  *cells([x, y, width, height]) {
    const span = (middle, size, most) => [middle - size / 2, middle + size / 2].map((end) => Math.floor(clamp(end, 0, most) / CELL));
    const [left, right] = span(x, width, this.width);
    const [top, bottom] = span(y, height, this.height);
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) yield row * this.columns + column;
    }
  }

  // Text weighs 2 and a dot 1, so that what must be named may cover a dot, but never other text.
  take(box, weight) {
    for (const cell of this.cells(box)) this.taken[cell] = Math.max(this.taken[cell], weight);
  }

  isFree(box, bearable) {
    const [x, y, width, height] = box;
    if (x < width / 2 || x > this.width - width / 2 || y < height / 2 || y > this.height - height / 2) return false;
    for (const cell of this.cells(box)) if (this.taken[cell] > bearable) return false;
    return true;
  }

  // The centre of the first free box round a spot, which is then taken. Headings nearest to `heading` come first.
  beside([x, y], width, { gaps, heading = 0, bearable = 0 }) {
    for (const gap of gaps) {
      for (const eighth of [0, 1, -1, 2, -2, 3, -3, 4]) {
        const [dx, dy] = [Math.cos, Math.sin].map((part) => part(heading + (eighth * Math.PI) / 4));
        const box = [x + dx * gap + (clamp(2 * dx, -1, 1) * width) / 2, y + dy * gap + (clamp(2 * dy, -1, 1) * LINE_HEIGHT) / 2, width, LINE_HEIGHT];
        if (this.isFree(box, bearable)) {
          this.take(box, 2);
          return box;
        }
      }
    }
    return null;
  }
}
