"use strict";
(() => {
  const find = (selector) => document.querySelector(selector);
  const findAll = (selector) => [...document.querySelectorAll(selector)];
  const data = JSON.parse(find("#stops").textContent);
  const slider = find("#threshold");
  const fields = findAll(".prices input"); // none if each row has its own prices
  const headline = find("h1");
  const firstHeadline = headline.textContent;
  const chart = find("#profit-chart svg");
  const drawn = add(chart, "g", {});
  let profits = null; // at each stop; null while there are no usable prices
  let best = -1; // the most profitable of the allowed stops

  function profitAt(stop, [gain, cost, missCost]) {
    const { tp, flagged, fn } = data.counts;
    return gain * tp[stop] - cost * flagged[stop] - missCost * fn[stop];
  }

  // Grouped digits are refused, since 1.250 is a different number in each language.
  function priceIn(field, property = "value") {
    const text = field[property].trim();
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

  function roundTicks(low, high, most) {
    const rough = (high - low) / most;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    const first = Math.ceil(low / step);
    const length = Math.floor(high / step) - first + 1;
    return Array.from({ length }, (_, at) => (first + at) * step);
  }

  // With rare positives all the profit is in the first few rows, so the axis ends soon after.
  function usefulReach(at) {
    const { flagged } = data.counts;
    const paying = flagged.filter((_, stop) => profits[stop] >= Math.min(0, profits[0]));
    const reach = 1.25 * Math.max(...paying, flagged[1], flagged[at], flagged[best] ?? 0);
    return reach < flagged.at(-1) / 2 ? reach : flagged.at(-1);
  }

  // The part of a line of [rows, profit] points that lies within reach.
  function within(reach, points) {
    const beyond = points.findIndex(([rows]) => rows > reach);
    if (beyond < 0) return points;
    const [[x0, y0], [x1, y1]] = points.slice(beyond - 1, beyond + 1);
    return [...points.slice(0, beyond), [reach, y0 + ((y1 - y0) * (reach - x0)) / (x1 - x0)]];
  }

  function drawTick(value, range, attributes) {
    const notation = range >= 1e8 || range < 1e-3 ? "scientific" : "standard";
    const text = value ? written(value, { notation, maximumSignificantDigits: 4 }) : "0";
    add(drawn, "text", attributes).textContent = text;
  }

  function drawProfit(at) {
    drawn.replaceChildren();
    data.places.live = [];
    if (!profits) return;
    const [left, top, right, bottom] = data.plot;
    const reach = usefulReach(at);
    const points = profits.map((profit, stop) => [data.counts.flagged[stop], profit]);
    const lines = { chance: within(reach, [points[0], points.at(-1)]), model: within(reach, points) };
    const shown = Object.values(lines).flatMap((line) => line.map(([, profit]) => profit));
    const [least, most] = [Math.min(0, ...shown), Math.max(0, ...shown)];
    const margin = (most - least) / 20 || 1;
    const [low, high] = [least - margin, most + margin];
    const up = (profit) => bottom - ((profit - low) / (high - low)) * (bottom - top);
    const across = (rows) => left + (0.04 + (0.92 * rows) / reach) * (right - left);
    const placed = ([rows, profit]) => [across(rows), up(profit)];
    for (const tick of roundTicks(low, high, 6)) {
      add(drawn, "path", { class: tick ? "rule" : "zero", d: `M${left} ${up(tick)}H${right}` });
      drawTick(tick, high - low, { class: "tick", x: left - 5, y: up(tick) + 3.5 });
    }
    for (const tick of roundTicks(0, reach, 4)) {
      drawTick(tick, reach, { class: "across", x: across(tick), y: bottom + 13 });
    }
    if (data.budget !== null && data.budget < reach) {
      add(drawn, "path", { class: "budget", d: `M${across(data.budget)} ${top}V${bottom}` });
    }
    for (const [name, line] of Object.entries(lines)) {
      add(drawn, "polyline", { class: name, points: line.map(placed) });
    }
    data.places.live = points.map(placed);
    const [cx, cy] = data.places.live[best] ?? [];
    if (best >= 0) add(drawn, "circle", { class: "best", cx, cy, r: 3.5 });
  }

  const say = (key, values) => data.scenario[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
  const about = (stop) => ({ ...data.stops[stop], profit: money(profits[stop]) });
  const isRepriced = () =>
    profits !== null && fields.some((field) => priceIn(field) !== priceIn(field, "defaultValue"));

  function scenario(at) {
    if (!isRepriced()) return "";
    const plan = best < 0 ? say("barred") : say(best ? "best" : "nobody", about(best));
    const prices = fields.map((field) => [field.id, field.value.trim() || "0"]);
    const sentences = [say("prices", { ...Object.fromEntries(prices), plan })];
    if (best >= 0 && profits[best] < Math.max(...profits)) sentences.push(say("limited"));
    if (at && at !== best) sentences.push(say("tried", about(at)));
    if (data.decides) sentences.push(say("earlier_marks"));
    else if (fields.some((field) => field.defaultValue)) sentences.push(say("outdated"));
    return sentences.join(" ");
  }

  function fillFigures(place, stop) {
    findAll(`${place} .matrix td.cell`).forEach((cell, at) => {
      const [count, share, opacity] = stop.cells[at];
      cell.querySelector(".count").textContent = count;
      cell.querySelector(".share").textContent = share;
      cell.querySelector("rect").setAttribute("opacity", opacity);
    });
    findAll(`${place} .metric`).forEach((value, at) => (value.textContent = stop.metrics[at]));
  }

  // A decision's headline, key figures and plans follow the prices.
  function showVerdict() {
    const isChanged = isRepriced() && best >= 0;
    document.body.classList.toggle("repriced", isChanged);
    headline.textContent = firstHeadline;
    if (!isChanged) return;
    headline.textContent = say(best ? "headline" : "headline_nobody", about(best));
    fillFigures("#repriced", data.stops[best]);
    find("#repriced .profit").textContent = money(profits[best]);
    const plans = [best, Number(slider.defaultValue), 0, data.stops.length - 1].map(about);
    findAll("#repriced .figures tbody tr").forEach((row, at) => {
      const { threshold, flagged, found, profit, barred } = plans[at];
      row.querySelector("small").textContent = barred;
      [at < 2 ? threshold : "-", flagged, found, profit].forEach(
        (text, place) => (row.cells[place + 1].textContent = text),
      );
    });
  }

  function showStop() {
    const at = slider.valueAsNumber;
    const stop = data.stops[at];
    find("#threshold-value").textContent = stop.threshold;
    find("#flags").textContent = stop.flags;
    find("#barred").textContent = stop.barred;
    find("#barred").hidden = !stop.barred;
    const told = [stop.threshold, stop.flags, stop.barred].filter(Boolean);
    slider.setAttribute("aria-valuetext", told.join("; "));
    fillFigures("#live", stop);
    find("#profit").textContent = profits ? money(profits[at]) : "-";
    findAll(".scenario").forEach((notice) => (notice.textContent = scenario(at)));
    drawProfit(at);
    for (const [kind, ring] of rings) {
      const [x, y] = data.places[kind][at] ?? [];
      ring.setAttribute("visibility", x === undefined ? "hidden" : "visible");
      ring.setAttribute("transform", `translate(${x ?? 0} ${y ?? 0})`);
    }
  }

  function showPrices() {
    const prices = fields.map((field) => priceIn(field));
    fields.forEach((field, at) => field.setAttribute("aria-invalid", Number.isNaN(prices[at])));
    const areValid = !prices.some(Number.isNaN);
    const arePriced = areValid && prices.some(Boolean);
    profits = arePriced ? data.stops.map((_, stop) => profitAt(stop, prices)) : data.profits;
    const areUsable = profits !== null;
    find("#bad-price").hidden = areValid;
    find("#needs-prices").hidden = !areValid || areUsable;
    const open = (profits ?? []).map((profit, at) => (data.stops[at].barred ? NaN : profit));
    best = open.indexOf(Math.max(...open.filter(Number.isFinite)));
    find("#best").disabled = best < 0;
    chart.classList.toggle("unpriced", !areUsable);
    if (data.decides) showVerdict();
    showStop();
  }

  const rings = [...Object.keys(data.places), "live"].map((kind) => {
    const svg = kind === "live" ? chart : find(`#chart-${kind} svg`);
    return [kind, add(svg, "circle", { class: "ring", r: 7 })];
  });

  slider.addEventListener("input", showStop);
  fields.forEach((field) => field.addEventListener("input", showPrices));
  find("#best").addEventListener("click", () => {
    slider.value = best;
    showStop();
  });
  find("#reset").addEventListener("click", () => {
    [slider, ...fields].forEach((input) => (input.value = input.defaultValue));
    showPrices();
  });
  showPrices();
  document.body.classList.add("scripted");
})();
