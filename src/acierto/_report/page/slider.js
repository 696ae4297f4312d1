"use strict";
(() => {
  const find = (selector) => document.querySelector(selector);
  const findAll = (selector) => [...document.querySelectorAll(selector)];
  const data = JSON.parse(find("#stops").textContent);
  const slider = find("#threshold");
  const fields = ["gain", "cost", "miss_cost"].map((name) => find(`#${name}`));
  const start = Number(slider.defaultValue);
  const chart = find("#profit-chart svg");
  const drawn = add(chart, "g", {});
  let profits = null; // at each stop; null while there are no usable prices

  function profitAt(stop, [gain, cost, missCost]) {
    const { tp, flagged, fn } = data.counts;
    return gain * tp[stop] - cost * flagged[stop] - missCost * fn[stop];
  }

  // Grouped digits are refused, since 1.250 is a different number in each language.
  function priceIn(field) {
    const text = field.value.trim();
    const isPlain = new RegExp(`^\\d{0,30}([${data.decimalMark}]\\d+|[${data.decimalMark}])?$`);
    return isPlain.test(text) ? Number(`0${text.replace(",", ".")}`) : NaN;
  }

  function written(number, options) {
    const text = new Intl.NumberFormat("en-US", options).format(number).replace(/^-(?=[0.]*$)/, "");
    return data.decimalMark === "." ? text : text.replace(/[.,]/g, (c) => (c === "." ? "," : "."));
  }

  // As Language.money: less than a cent keeps two significant digits.
  function decimalsOf(amount) {
    const size = Math.abs(amount.toFixed(12));
    if (size > 0 && size < 0.01) return 1 - Number(amount.toExponential(1).split("e")[1]);
    return size >= 1000 || amount.toFixed(2).endsWith(".00") ? 0 : 2;
  }

  function money(amount) {
    const digits = decimalsOf(amount);
    const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    // All the digits, and ties to even, round as the rest of the report does.
    return written(amount.toFixed(40), { ...options, roundingMode: "halfEven" });
  }

  function add(parent, tag, attributes) {
    const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  }

  function roundTicks(low, high) {
    const rough = (high - low) / 6;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    const first = Math.ceil(low / step);
    const length = Math.floor(high / step) - first + 1;
    return Array.from({ length }, (_, at) => (first + at) * step);
  }

  function drawProfit() {
    drawn.replaceChildren();
    data.places.live = [];
    if (!profits) return;
    const [left, top, right, bottom] = data.plot;
    const [least, most] = [Math.min(0, ...profits), Math.max(0, ...profits)];
    const margin = (most - least) / 20 || 1;
    const [low, high] = [least - margin, most + margin];
    const up = (profit) => bottom - ((profit - low) / (high - low)) * (bottom - top);
    const notation = high - low >= 1e8 || high - low < 1e-3 ? "scientific" : "standard";
    for (const tick of roundTicks(low, high)) {
      add(drawn, "path", { class: tick ? "rule" : "zero", d: `M${left} ${up(tick)}H${right}` });
      const label = add(drawn, "text", { class: "tick", x: left - 5, y: up(tick) + 3.5 });
      label.textContent = tick ? written(tick, { notation, maximumSignificantDigits: 4 }) : "0";
    }
    const points = profits.map((profit, stop) => [data.across[stop], up(profit)]);
    add(drawn, "polyline", { class: "chance", points: [points[0], points.at(-1)] });
    add(drawn, "polyline", { class: "model", points });
    const [cx, cy] = points[start];
    if (data.marksStart) add(drawn, "circle", { class: "start", cx, cy, r: 3.5 });
    data.places.live = points;
  }

  function showStop() {
    const at = slider.valueAsNumber;
    const stop = data.stops[at];
    find("#threshold-value").textContent = stop.threshold;
    find("#flags").textContent = stop.flags;
    find("#barred").hidden = stop.allowed;
    const barred = stop.allowed ? [] : [find("#barred").textContent];
    slider.setAttribute("aria-valuetext", [stop.threshold, stop.flags, ...barred].join("; "));
    findAll("#live .matrix td.cell").forEach((cell, place) => {
      const [count, share, opacity] = stop.cells[place];
      cell.querySelector(".count").textContent = count;
      cell.querySelector(".share").textContent = share;
      cell.querySelector("rect").setAttribute("opacity", opacity);
    });
    findAll("#live .metric").forEach((value, place) => (value.textContent = stop.metrics[place]));
    find("#profit").textContent = profits ? money(profits[at]) : "-";
    for (const [kind, ring] of rings) {
      const [x, y] = data.places[kind][at] ?? [];
      ring.setAttribute("visibility", x === undefined ? "hidden" : "visible");
      ring.setAttribute("transform", `translate(${x ?? 0} ${y ?? 0})`);
    }
  }

  function showPrices() {
    const prices = fields.map(priceIn);
    fields.forEach((field, at) => field.setAttribute("aria-invalid", Number.isNaN(prices[at])));
    const areValid = !prices.some(Number.isNaN);
    const areUsable = areValid && prices.some(Boolean);
    profits = areUsable ? data.stops.map((_, stop) => profitAt(stop, prices)) : null;
    find("#bad-price").hidden = areValid;
    find("#needs-prices").hidden = !areValid || areUsable;
    find("#best").disabled = !areUsable || !data.stops.some((stop) => stop.allowed);
    chart.classList.toggle("unpriced", !areUsable);
    drawProfit();
    showStop();
  }

  const rings = [...Object.keys(data.places), "live"].map((kind) => {
    const svg = kind === "live" ? chart : find(`#chart-${kind} svg`);
    return [kind, add(svg, "circle", { class: "ring", r: 7 })];
  });

  slider.addEventListener("input", showStop);
  fields.forEach((field) => field.addEventListener("input", showPrices));
  find("#best").addEventListener("click", () => {
    const open = profits.map((profit, at) => (data.stops[at].allowed ? profit : -Infinity));
    slider.value = open.indexOf(Math.max(...open));
    showStop();
  });
  find("#reset").addEventListener("click", () => {
    [slider, ...fields].forEach((input) => (input.value = input.defaultValue));
    showPrices();
  });
  showPrices();
  document.body.classList.add("scripted");
})();
