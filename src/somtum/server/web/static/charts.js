// Charts over time.
import { api, day, h, linkTo, place, select, svg } from "./ui.js";

const DAY = 86_400_000;
const SERIES = {
  memories: "New memories",
  injections: "Injections",
  cache_hits: "Cache hits",
  tokens_injected: "Tokens injected (estimate)",
  tokens_spent: "Tokens spent on distillation",
  tokens_avoided: "Tokens avoided by cached answers",
};

function chart(title, values, start) {
  const most = Math.max(...values, 1);
  const bars = values.map((value, at) => {
    const height = Math.max((value / most) * 100, 2);
    return svg("rect", { x: at + 0.12, width: 0.76, y: 100 - height, height, class: !value && "none" },
      svg("title", {}, `${day(start + at * DAY)}: ${value.toLocaleString()}`));
  });
  const total = values.reduce((sum, value) => sum + value).toLocaleString();
  return h("section", { class: "card padded" },
    h("h2", { class: "dim" }, title),
    h("div", { class: "total" }, total),
    svg("svg", { class: "bars", viewBox: `0 0 ${values.length} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `${title} by day` }, bars),
    h("div", { class: "ends dim" }, h("span", {}, day(start)),
      h("span", {}, total === "0" ? "" : `at most ${most.toLocaleString()} a day`), h("span", {}, "today")));
}

export async function charts() {
  const { days = "30" } = place();
  const { start, series } = await api("charts", { days, minutes_east: -new Date().getTimezoneOffset() });
  const onchange = ({ target }) => (location.hash = linkTo({ view: "charts", days: target.value }));
  return h("div", { class: "stack" },
    h("div", { class: "line" }, h("h1", {}, "Over the last"),
      select({ "aria-label": "Period", onchange }, { 7: "week", 30: "30 days", 90: "90 days", 365: "year" }, days)),
    h("div", { class: "charts" }, Object.entries(SERIES).map(([name, title]) => chart(title, series[name], start))));
}
