// The figures of `somtum stats`, day by day.
import { frame, linkTo, place, read } from "./api.js";
import { code, day, dim, fill, h, line, select, svg } from "./ui.js";

const DAY = 86_400_000;
const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days", 365: "365 days" };
const HEIGHT = 100;
const THINNEST = 2;

const number = (value) => value.toLocaleString().replace("-", "−");

function bars(values) {
  const [highest, lowest] = [Math.max(...values, 0), Math.min(...values, 0)];
  const scale = HEIGHT / (highest - lowest || 1);
  const zero = HEIGHT + lowest * scale;
  return values.map((value, at) => {
    const height = Math.max(Math.abs(value) * scale, THINNEST);
    const y = Math.min(Math.max(value < 0 ? zero : zero - height, 0), HEIGHT - height);
    return svg("rect", { x: at + 0.12, width: 0.76, y, height, class: value < 0 ? "cost" : !value && "none" });
  });
}

/**
 * A chart is a slider over its days: the pointer or the arrow keys choose the day that is read out.
 * @param {Figure} figure
 */
function chart({ name, title, explanation }, values, start) {
  // Noon stays on its own day when the clocks change.
  const dayAt = (at) => day(start + at * DAY + DAY / 2);
  const last = values.length - 1;
  const [drawn, reading] = [bars(values), h("span")];
  let chosen = last;

  function choose(at) {
    drawn[chosen].classList.remove("chosen");
    chosen = Math.min(Math.max(at, 0), last);
    drawn[chosen].classList.add("chosen");
    reading.textContent = `${chosen === last ? "Today" : dayAt(chosen)}: ${number(values[chosen])}`;
    slider.ariaValueNow = String(chosen);
    slider.ariaValueText = reading.textContent;
  }

  function onkeydown(event) {
    const at = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[event.key];
    if (at === undefined || event.altKey) return;
    event.preventDefault();
    choose(at);
  }

  function point({ clientX }) {
    const { left, width } = slider.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * values.length));
  }

  const slider = svg(
    "svg",
    {
      class: "bars",
      viewBox: `0 0 ${values.length} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "slider",
      tabindex: 0,
      "aria-label": `${title} by day`,
      "aria-valuemin": 0,
      "aria-valuemax": last,
      onkeydown,
      onpointermove: point,
      onpointerdown: point,
    },
    drawn,
  );
  choose(last);
  return h(
    "section",
    { class: "figure card padded", "data-figure": name },
    h("h2", {}, title),
    h("div", { class: "total" }, number(values.reduce((sum, value) => sum + value))),
    h("p", { class: "dim" }, explanation),
    slider,
    h("div", { class: "ends dim" }, h("span", {}, `From ${dayAt(0)}`), reading),
  );
}

/** @returns {View} */
export default function charts() {
  const onchange = () => frame.narrow(linkTo("charts", { days: period.value }));
  const period = select({ "aria-label": "Period", onchange }, PERIODS);
  const [about, body] = [dim(), h("div", { class: "charts" })];

  async function load() {
    const days = place().days in PERIODS ? place().days : "30";
    const { start, series, figures } = await read("GET charts", { days });
    return () => {
      period.value = days;
      const same = ["Local days, today included. ", code(`somtum stats --since ${days}d`), " gives the same figures."];
      fill(
        about,
        figures.length === 1 ? "Injections and tokens are counted in the project where they happened." : same,
      );
      fill(
        body,
        figures.map((figure) => chart(figure, series[figure.name], start)),
      );
    };
  }

  return { element: h("div", { class: "stack" }, line(h("h1", {}, "Over the last"), period), about, body), load };
}
