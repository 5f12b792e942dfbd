// Plots as SVG and maps of digits as tables. Text only ever enters the page as text nodes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Series differ in shape and dash as well as in colour. Markers nest, so that equal values all show.
const MARKERS = [
  "m-3,0a3,3 0 1,0 6,0a3,3 0 1,0 -6,0",
  "m-4.5,-4.5h9v9h-9z",
  "m0,-9l9,9l-9,9l-9,-9z",
  "m-4,0h8m-4,-4v8",
];
const CHARACTER = 7.4; // The most that a character of a tick is wide, in pixels.
const DASHES = ["none", "7 3", "2 3", "9 3 2 3"];
const OFF_AXIS = {
  above: { path: "m0,-4l4,7h-8z", words: "infinite" },
  below: { path: "m0,4l4,-7h-8z", words: "below the axis" },
  nan: { path: "m-3,-3l6,6m0,-6l-6,6", words: "NaN" },
};

function offAxis(value) {
  if (Number.isNaN(value)) return "nan";
  return value > 0 ? "above" : "below";
}

function outline(series, frame) {
  const { x, y, style, variant } = series;
  const spot = (index) => `${frame.x(x[index])},${frame.y(y[index])}`;
  const shown = (index) => frame.hasX(x[index]) && frame.hasY(y[index]);
  const pieces = y.map((_, index) => {
    if (!shown(index)) return "";
    if (style === "points") return `M${spot(index)}${MARKERS[variant % MARKERS.length]}`;
    if (style === "bars") {
      if (!frame.hasX(x[index + 1])) return "";
      return `M${spot(index)}H${frame.x(x[index + 1])}V${frame.base}H${frame.x(x[index])}z`;
    }
    if (shown(index - 1)) return `L${spot(index)}`;
    return `M${spot(index)}${shown(index + 1) ? "" : "m-3,0h6"}`;
  });
  return pieces.join("");
}

function stroke(series, d) {
  const dash = { line: DASHES[series.variant % DASHES.length], bound: "5 4" }[series.style] ?? "none";
  return svg("path", { d, class: `${series.style} ${series.colour}`, "stroke-dasharray": dash });
}

function key(shape, words) {
  return html("li", {}, svg("svg", { viewBox: "0 0 24 12", "aria-hidden": true }, shape), words);
}

function seriesKey(series) {
  const sample = { points: `M12,6${MARKERS[series.variant % MARKERS.length]}`, bars: "M5,1h14v10h-14z" };
  return key(stroke(series, sample[series.style] ?? "M0,6h24"), series.label);
}

// A value that no axis can hold is often the fault itself, so it is marked at the plot's edge.
function strays(series, frame) {
  const marks = [];
  const keys = [];
  for (const [kind, { path, words }] of Object.entries(OFF_AXIS)) {
    const isStray = (y, index) => frame.hasX(series.x[index]) && !frame.hasY(y) && offAxis(y) === kind;
    const indices = series.y.flatMap((y, index) => (isStray(y, index) ? [index] : []));
    if (!indices.length || (series.style === "bars" && kind === "below")) continue;
    const height = kind === "below" ? frame.bottom - 5 : frame.top + 4;
    const attributes = { class: `stray ${series.colour}` };
    const d = indices.map((index) => `M${frame.x(series.x[index])},${height}${path}`).join("");
    const values = new Set(indices.map((index) => series.y[index]));
    const [only] = values;
    const what = values.size === 1 && kind === "below" ? short(only).replace("Infinity", "∞") : words;
    marks.push(svg("path", { ...attributes, d }));
    keys.push(key(svg("path", { ...attributes, d: `M12,6${path}` }), `${series.label}: ${what}`));
  }
  return { marks, keys };
}

function styled(allSeries) {
  const uses = { line: 0, points: 0, bars: 0, bound: 0 };
  let colours = 0;
  return allSeries.map((series) => {
    const variant = uses[series.style]++;
    const neutral = variant === 0 && (series.style === "bars" || series.style === "bound");
    const colour = neutral ? "neutral" : `colour${colours++ % 5}`;
    return { ...series, x: series.x.map(Number), y: series.y.map(Number), variant, colour };
  });
}

function drawPlot(figure, plot) {
  const series = styled(plot.series);
  const width = Math.max(figure.clientWidth, 260);
  const height = Math.round(Math.min(260, width * 0.7));
  const hasBars = series.some(({ style }) => style === "bars");
  // A log axis has no 0, where faults often lie, so that gets a place of its own at the left.
  const hasX = (value) => value === 0 || drawable(value, plot.x.log);
  const zeroRoom = plot.x.log && series.some(({ x }) => x.includes(0)) ? 44 : 0;
  const heights = series.flatMap(({ x, y }) => y.filter((_, index) => hasX(x[index])));
  const xScale = scale(series.flatMap(({ x }) => x), plot.x.log, width / 70);
  const yScale = scale(hasBars ? [0, ...heights] : heights, plot.y.log, 6);

  const left = 8 + CHARACTER * Math.max(2, ...yScale.ticks.map(({ label }) => label.length));
  const [right, top, bottom] = [width - 14, 22, height - 38];
  const room = (kinds) => (heights.some((y) => !drawable(y, plot.y.log) && kinds.includes(offAxis(y))) ? 18 : 6);
  const [ceiling, floor] = [top + room(["above", "nan"]), bottom - (hasBars && !plot.y.log ? 0 : room(["below"]))];
  const across = (share) => (left + 8 + zeroRoom + share * (right - left - 16 - zeroRoom)).toFixed(1);
  const up = (share) => (floor + share * (ceiling - floor)).toFixed(1);
  const frame = {
    top,
    bottom,
    base: plot.y.log ? bottom : up(yScale.at(0)),
    x: (value) => (zeroRoom && value === 0 ? left + 8 : across(xScale.at(value))),
    y: (value) => up(yScale.at(value)),
    hasX,
    hasY: (value) => drawable(value, plot.y.log),
  };

  const grid = yScale.ticks.map(({ at }) => `M${left},${up(at)}H${right}`).join("");
  const axis = `M${left},${bottom}H${right}` + xScale.ticks.map(({ at }) => `M${across(at)},${bottom}v4`).join("");
  const widest = CHARACTER * Math.max(...xScale.ticks.map(({ label }) => label.length + 1));
  const every = Math.ceil((widest * xScale.ticks.length) / (right - left));
  const xLabels = xScale.ticks
    .filter((_, index) => index % every === 0)
    .map(({ at, label }) => {
      const x = Math.min(across(at), width - (CHARACTER * label.length) / 2);
      return svg("text", { x, y: bottom + 17, class: "middle" }, label);
    });
  if (zeroRoom) xLabels.push(svg("text", { x: frame.x(0), y: bottom + 17, class: "middle zero" }, "0"));
  const order = ["bars", "bound", "line", "points"];
  const layers = series.toSorted((a, b) => order.indexOf(a.style) - order.indexOf(b.style));
  const outside = series.map((one) => strays(one, frame));
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${plot.y.label} against ${plot.x.label}` },
    svg("path", { class: "grid", d: grid }),
    svg("path", { class: "axis", d: axis }),
    ...yScale.ticks.map(({ at, label }) => svg("text", { x: left - 6, y: up(at), dy: 4, class: "end" }, label)),
    ...xLabels,
    svg("text", { x: 0, y: 12 }, plot.y.label + yScale.suffix),
    svg("text", { x: (left + right) / 2, y: height - 4, class: "middle" }, plot.x.label + xScale.suffix),
    ...layers.map((one) => stroke(one, outline(one, frame))),
    ...outside.flatMap(({ marks }) => marks),
  );
  figure.append(picture, html("ul", { class: "legend" }, ...series.map(seriesKey), ...outside.flatMap(({ keys }) => keys)));
}

function digitCell(digits, most) {
  if (digits === null) return html("td", { class: "absent" }, "·");
  // The bands follow the verdicts: under half of the digits is imprecise, and under a third is wrong.
  const band = [1 / 3, 1 / 2, 3 / 4].filter((share) => digits >= Math.floor(share * most)).length;
  return html("td", { class: ["few", "some", "most", "all"][band] }, digits);
}

function digitTable({ rows, methods }) {
  const line = (label, cells) =>
    html("tr", {}, label, ...methods.flatMap((method) => [html("td", { class: "gap" }), ...cells(method)]));
  const names = line(html("td"), ({ name, columns }) => [
    html("th", { scope: "col", colspan: columns.length }, html("code", {}, name)),
  ]);
  const depths = line(html("td"), ({ columns }) =>
    columns.map((column) => html("th", { scope: "col" }, html("span", {}, column))),
  );
  const body = rows.map((row, index) =>
    line(html("th", { scope: "row" }, row), ({ digits, most }) => digits[index].map((one) => digitCell(one, most))),
  );
  const table = html("table", {}, names, ...(hasDepths(methods) ? [depths] : []), ...body);
  return html("div", { class: "scroll" }, table);
}

const hasDepths = (methods) => methods.some(({ columns }) => columns.length > 1);

function drawDigits(holder, tables) {
  const depth = tables.some(({ methods }) => hasDepths(methods)) ? " and tail probability" : "";
  holder.append(html("small", {}, `And everywhere, by parameters${depth}:`), ...tables.map(digitTable));
}
