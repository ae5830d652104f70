// Draws what a rollout refers to: its chart or artifact, how the hub stands with that, and the values that the chart makes up.
import { h, words } from "./elements.js";

const tones = { Resolved: "Succeeded", Resolving: "Progressing", Queued: "Unreachable", Failed: "Failed" };
const generatedWords = { First: "made up for the first time", Kept: "made up earlier, and kept", Changed: "made up anew" };

const generatedField = ({ object, path, value }) => h("div", "row generated",
  h("span", `badge ${value === "Changed" ? "Unreachable" : "Waiting"}`, generatedWords[value]),
  h("b", "", object), h("span", "", path ?? "its name"));

// The headline has the message already, unless that tells of the attempt alone.
export function source({ address, version, digest, reads = [], state, cause, message, generated = [], notes = [] }, headline) {
  return h("section", "card source",
    h("div", "row", h("h3", "", "Source"), state && h("span", `badge ${tones[state]}`, words(state)), cause && h("b", "", words(cause)),
      h("span", "", address), h("b", "", version)),
    digest && h("div", "quiet", digest),
    reads.length > 0 && h("div", "quiet", `reads ${reads.join(", ")}`),
    message && !headline.includes(message) && h("p", "", message),
    generated.map(generatedField),
    notes.map((note) => h("div", "quiet", note)));
}
