// Draws how policies and other rollouts bear on a rollout.
import { addressOf } from "./address.js";
import { h, link, moment } from "./elements.js";

const fact = (tone, label, ...parts) => h("div", "hold control", h("span", `badge ${tone}`, label), parts);

const suspension = ({ policy, unconfirmed, message }) =>
  fact(unconfirmed > 0 ? "Failed" : "Unreachable", "stop switch", h("b", "", `policy ${policy}`), h("span", "", message));

const glass = ({ by, time, reason, ended }) =>
  fact(ended ? "Waiting" : "Unreachable", ended ? "glass was broken" : "glass broken",
    h("span", "", reason), h("span", "quiet", `by ${by}, ${moment(time)}${ended ? "; policies hold again" : ""}`));

function dependency({ namespace, name, matchLabels = {} }) {
  const labels = Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`).join(", ");
  return [link(addressOf({ namespace, name }), "other", `${namespace}/${name}`), labels && h("span", "quiet", labels)];
}

export function changeControl({ suspensions = [], brokenGlass, policies, author, dependsOn }) {
  return [
    ...suspensions.map(suspension),
    brokenGlass && glass(brokenGlass),
    policies && fact("Waiting", "policies", h("span", "", policies.join(", ")), author && h("span", "quiet", `the author is ${author}`)),
    dependsOn && fact("Waiting", "depends on", ...dependsOn.flatMap(dependency)),
  ];
}

export const floors = ({ message }) => fact("Waiting", "floors", h("span", "", message));

// A closed cluster's cause has the time in its own zone. This is the same time in the reader's.
export const opening = ({ clusterCount, until }) => `${clusterCount > 1 ? "none opens before" : "opens"} ${moment(until)}`;

export const held = ({ kind, clusterCount, cause }) =>
  `${clusterCount} held: ${cause}${kind === "Closed" && clusterCount > 1 ? "; none opens earlier" : ""}`;
