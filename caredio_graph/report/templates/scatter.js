// Representativeness against distinctiveness, on a canvas, which stays quick with any number of points.

class Scatter {
  static MARGIN = { left: 52, right: 12, top: 10, bottom: 40 };
  static REACH = 14;

  /** `extent` has every [representativeness, distinctiveness], so that no filter moves the axes. */
  constructor(canvas, extent, onChoose) {
    const least = (i) => Math.floor(4 * extent.reduce((low, point) => Math.min(low, point[i] ?? 0), 0)) / 4;
    Object.assign(this, { canvas, lowY: least(0), lowX: least(1), rows: [], others: [] });
    canvas.onpointermove = (event) => {
      const row = this.nearest(event);
      canvas.style.cursor = row ? "pointer" : "";
      canvas.title = row?.question ?? "";
    };
    canvas.onclick = (event) => {
      const row = this.nearest(event);
      if (row) onChoose(row);
    };
    new ResizeObserver(() => this.draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  show(rows, others) {
    this.rows = rows.filter((row) => row.scores[3] !== null);
    this.others = others;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  x(value) {
    const { left, right } = Scatter.MARGIN;
    return left + ((value - this.lowX) / (1 - this.lowX)) * (this.width - left - right);
  }

  y(value) {
    const { top, bottom } = Scatter.MARGIN;
    return top + ((1 - value) / (1 - this.lowY)) * (this.height - top - bottom);
  }

  nearest({ offsetX, offsetY }) {
    let [found, least] = [null, Scatter.REACH];
    for (const row of this.rows) {
      const distance = Math.hypot(this.x(row.scores[1]) - offsetX, this.y(row.scores[0]) - offsetY);
      if (distance < least) [found, least] = [row, distance];
    }
    return found;
  }

  draw() {
    const { canvas } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    // A canvas knows no CSS variables, so the style sheet lends it colours through other properties.
    const style = getComputedStyle(canvas);
    this.axes(pen, style);
    this.dots(pen, this.others, style.textDecorationColor, 0.55);
    this.dots(pen, this.rows.map((row) => row.scores), style.caretColor, 0.85);
  }

  axes(pen, style) {
    const [left, right, top, bottom] = [this.x(this.lowX), this.x(1), this.y(1), this.y(this.lowY)];
    const ticks = (low) => [-1, -0.5, 0, 0.5, 1].filter((value) => value >= low);
    const rule = (value, ...box) => {
      pen.fillStyle = value ? style.borderTopColor : style.color;
      pen.fillRect(...box.map(Math.round));
      pen.fillStyle = style.color;
    };
    Object.assign(pen, { font: `12px ${style.fontFamily}`, textAlign: "center", textBaseline: "middle" });
    for (const value of ticks(this.lowX)) {
      rule(value, this.x(value), top, 1, bottom - top);
      pen.fillText(value, this.x(value), bottom + 12);
    }
    for (const value of ticks(this.lowY)) {
      rule(value, left, this.y(value), right - left, 1);
      pen.fillText(value, left - 17, this.y(value));
    }
    pen.fillText("Distinctiveness", (left + right) / 2, bottom + 30);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.fillText("Representativeness", -(top + bottom) / 2, 8);
    pen.restore();
  }

  /** Smaller and fainter in a crowd. Points that share a pixel are drawn once. */
  dots(pen, points, colour, alpha) {
    const crowd = Math.min(1, (100 / (points.length || 1)) ** 0.2);
    const drawn = new Set();
    Object.assign(pen, { fillStyle: colour, globalAlpha: alpha * crowd });
    for (const [representative, distinctive] of points) {
      const [x, y] = [this.x(distinctive), this.y(representative)];
      const pixel = Math.round(x) * 10_000 + Math.round(y);
      if (drawn.has(pixel)) continue;
      drawn.add(pixel);
      pen.beginPath();
      pen.arc(x, y, 4.5 * crowd, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}
