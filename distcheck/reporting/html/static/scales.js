"use strict";
// Axes: where a value lies along one, from 0 to 1, and which values get a tick.

function short(value, digits = 6) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const plain = size === 0 || (size >= 1e-3 && size < 1e5);
  return (plain ? String(rounded) : rounded.toExponential().replace("+", "")).replaceAll("-", "−");
}

function roundStep(least) {
  const power = Number(`1e${Math.floor(Math.log10(least))}`);
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: length <= 20 ? length : 0 }, (_, index) => (first + index) * step);
}

function linearScale(low, high, ticks) {
  if (high - low < 1e-320) {
    const margin = Math.max(Math.abs(low) / 10, 1e-320);
    [low, high] = low === 0 ? [0, 1] : [low - margin, high + margin];
    [low, high] = [Math.max(low, -Number.MAX_VALUE), Math.min(high, Number.MAX_VALUE)];
  }
  const half = high / 2 - low / 2; // The whole span can overflow.
  const step = roundStep((half / ticks) * 2);
  // Ticks of a tiny span far from zero would all read alike, so they count from a round number in it.
  let offset = 0;
  if (Math.abs(low) > 1e4 * half) {
    const roundings = Array.from({ length: 17 }, (_, index) => Number((low + half).toPrecision(index + 1)));
    offset = roundings.find((value) => low <= value && value <= high) ?? low;
  }
  const place = (value, from) => (value / 2 - from / 2) / half;
  return {
    at: (value) => place(value, low),
    ticks: multiples(step, low - offset, high - offset).map((value) => ({
      at: place(value, low - offset),
      label: short(value, 5),
    })),
    suffix: offset ? ` ${offset > 0 ? "−" : "+"} ${short(Math.abs(offset), 17)}` : "",
  };
}

function logScale(low, high, ticks) {
  const [from, to] = [Math.log10(low), Math.log10(high)];
  const at = (value) => (Math.log10(value) - from) / (to - from);
  let values = multiples(Math.max(1, roundStep((to - from) / ticks)), from, to).map((power) => Number(`1e${power}`));
  if (to - from < 2) {
    values = [0, 1, 2].flatMap((decade) => [1, 2, 5].map((digit) => Number(`${digit}e${Math.floor(from) + decade}`)));
    values = values.filter((value) => low <= value && value <= high);
  }
  return { at, ticks: values.map((value) => ({ at: at(value), label: short(value, 1) })), suffix: "" };
}

function drawable(value, log) {
  return Number.isFinite(value) && (value > 0 || !log);
}

function scale(values, log, ticks) {
  const drawn = values.filter((value) => drawable(value, log));
  if (!drawn.length) return { at: () => 0.5, ticks: [], suffix: "" };
  const low = drawn.reduce((a, b) => Math.min(a, b));
  const high = drawn.reduce((a, b) => Math.max(a, b));
  // Under a decade, a log axis is nearly linear and has no round ticks.
  return (log && high / low >= 10 ? logScale : linearScale)(low, high, ticks);
}
