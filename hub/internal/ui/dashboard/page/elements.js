// The pieces that every part of the page is drawn from. A string only ever becomes a text node or a property.

export const states = ["Succeeded", "RolledBack", "Failed", "Soaking", "Progressing", "Unreachable", "Skipped", "Untouched", "Waiting"];

export function h(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

export const link = (href, className, ...children) => Object.assign(h("a", className, ...children), { href });

// choice is a link among many, of which keys.js gives one to the Tab key.
export const choice = (href, isChosen, className, ...children) =>
  Object.assign(link(href, className, ...children), { tabIndex: -1, ariaCurrent: isChosen ? "true" : null });

export const words = (name) => name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
export const count = (summary, state) => summary[state[0].toLowerCase() + state.slice(1)] ?? 0;
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });

// tally says in words what a bar of clusters shows in colours.
export function tally(summary) {
  const done = `${summary.succeeded + count(summary, "RolledBack")} of ${summary.total - count(summary, "Untouched")}`;
  const others = states.filter((state) => state !== "Succeeded" && state !== "Waiting" && count(summary, state) > 0);
  return [h("span", "whole", done), others.flatMap((state) => [", ", h("span", "whole", `${count(summary, state)} ${words(state)}`)])];
}

export function badge({ condition, reason }) {
  const tones = { Succeeded: "Succeeded", Progressing: "Progressing", Resolving: "Progressing" };
  const tone = condition === "Stalled" ? "Failed" : tones[reason];
  return h("span", `badge ${tone ?? "Unreachable"}`, words(reason));
}

// Each part is a state and its weight.
export function bar(parts) {
  return h("div", "bar", parts.filter(([, weight]) => weight > 0).map(([state, weight]) => {
    const part = h("span", state);
    part.style.flexGrow = weight;
    return part;
  }));
}

export const clusterBar = (summary) => bar(states.map((state) => [state, count(summary, state)]));
