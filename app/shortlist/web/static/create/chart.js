// Expected accuracy against cost, on a logarithmic axis.

const WIDTH = 340;
const HEIGHT = 176;
const PLOT = { left: 38, right: WIDTH - 10, top: 8, bottom: HEIGHT - 36 };
const MOST_TICKS = 6;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const y = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);

function roundValues(low, high) {
  const powers = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) powers.push(power);
  const within = (steps) =>
    powers
      .flatMap((power) => steps.map((step) => step * 10 ** power))
      .filter((value) => value >= low && value <= high);
  const values = within([1, 3]).length <= MOST_TICKS ? within([1, 3]) : within([1]);
  return values.filter((_, index) => index % Math.ceil(values.length / MOST_TICKS) === 0);
}

function axes(x, [low, high], costPerTask) {
  const unit = costPerTask || 1;
  const label = (words, left, top, anchor = "middle") =>
    shape("text", { x: left, y: top, "text-anchor": anchor }, words);
  return [
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
      shape("path", { class: "rule", d: `M${PLOT.left} ${y(share)}H${PLOT.right}` }),
      label(`${100 * share}%`, PLOT.left - 6, y(share) + 4, "end"),
    ]),
    ...roundValues(low * unit, high * unit).map((value) =>
      label(compact.format(value), x(value / unit), PLOT.bottom + 16),
    ),
    label(costPerTask ? "Cost" : "Tasks", (PLOT.left + PLOT.right) / 2, HEIGHT - 3),
  ];
}

/** `points` are those of POST /v1/plans/curve. A click calls `onPick` with the tasks there. */
export function drawChart(points, plan, description, onPick) {
  const span = [points[0].tasks, points.at(-1).tasks];
  const perStep = (PLOT.right - PLOT.left) / Math.log(span[1] / span[0]);
  const x = (tasks) => PLOT.left + perStep * Math.log(tasks / span[0]);
  const trace = (strategy, level) =>
    points.map((point) => `${x(point.tasks)},${y(point.strategies[strategy][level])}`);
  const band = [...trace(plan.strategy, "high"), ...trace(plan.strategy, "low").reverse()];
  const { recall } = plan.quote;
  const at = x(plan.tasks);
  const chart = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
    ...axes(x, span, points.at(-1).cost / span[1]),
    shape("polygon", { class: "range", points: band.join(" ") }),
    shape("polyline", { class: "baseline", points: trace("uniform", "typical").join(" ") }),
    shape("polyline", { class: "typical", points: trace(plan.strategy, "typical").join(" ") }),
    shape("path", { class: "drop", d: `M${at} ${y(recall.low)}V${PLOT.bottom}` }),
    shape("path", { class: "chosen", d: `M${at} ${y(recall.low)}V${y(recall.high)}` }),
    shape("circle", { cx: at, cy: y(recall.typical), r: 5 }),
  );
  if (!onPick) return chart;
  chart.classList.add("pickable");
  chart.addEventListener("click", (event) => {
    const box = chart.getBoundingClientRect();
    const across = Math.max(((event.clientX - box.left) * WIDTH) / box.width - PLOT.left, 0);
    onPick(Math.ceil(Number((span[0] * Math.exp(across / perStep)).toPrecision(2))));
  });
  return chart;
}
