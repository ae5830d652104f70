// Draws what the page says when it has nothing to show, or nothing fresh.
import { h, link, moment } from "./elements.js";

const allRollouts = () => h("p", "", link("#", "back", "Show the rollouts that there are"));

export function loaded(time) {
  return [h("span", "", time ? `Loaded ${new Date(time).toLocaleTimeString()}` : "Not loaded yet")];
}

export function outOfDate(problem, loadedAt) {
  if (!problem) return [];
  const lead = loadedAt ? `What is shown may be out of date: it was loaded ${moment(loadedAt)}.` : "Loading has failed.";
  return [h("p", "", h("b", "", lead), " ", problem)];
}

export function stoppedController(controller) {
  if (!controller) return [];
  const seen = controller.lastSeen ? `It was last seen ${moment(controller.lastSeen)}. ` : "";
  return [h("p", "", h("b", "", "The hub controller is not running."), ` ${seen}No further cluster starts, and no state here is updated.`)];
}

export const awaited = ({ namespace, name }, hasFailed) =>
  [h("p", "quiet", hasFailed ? `Could not load ${namespace}/${name}.` : `Loading ${namespace}/${name}…`)];

export const deleted = ({ namespace, name }) => [h("h2", "", `${namespace}/${name} has been deleted`), allRollouts()];

export const missing = ({ namespace, name }, cause) =>
  [h("h2", "", `${namespace}/${name} was not found`), h("p", "", cause), allRollouts()];

export const malformed = (hash) => [
  h("h2", "", `${hash} names no rollout`),
  h("p", "", "An address ends in #NAMESPACE/NAME or #NAMESPACE/NAME/CLUSTER."),
  allRollouts(),
];

export const firstStep = () => [
  h("h2", "", "No rollouts here yet"),
  h("p", "", "Make one from a folder of manifests, on this hub and in this namespace. It will appear here."),
  h("p", "next", h("code", "", "fleetwave create web -f my-manifests/ | kubectl apply -f -")),
  h("p", "", "Or look in every namespace:"),
  h("p", "next", h("code", "", "fleetwave dashboard -A")),
];
