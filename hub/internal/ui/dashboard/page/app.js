// Keeps the page in step with the hub. The address says what is shown: #NAMESPACE/NAME/CLUSTER.
import * as draw from "./draw.js";

const pollMilliseconds = 2000;
const drawn = new Map();
let timer;
let round = 0;

async function get(path) {
  const reply = await fetch(`api/rollouts${path}`);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

// A part whose data is the same is left alone, so that it keeps its focus and its selected text.
function fill(id, render, ...data) {
  const key = JSON.stringify(data);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  const part = document.getElementById(id);
  const focused = part.contains(document.activeElement) && document.activeElement.hash;
  part.replaceChildren(...render(...data));
  if (focused) [...part.querySelectorAll("a")].find((link) => link.hash === focused)?.focus();
}

async function load(isLatest) {
  const rollouts = await get("");
  const first = rollouts.find((r) => r.condition === "Stalled") ?? rollouts.find((r) => r.condition !== "Ready") ?? rollouts[0];
  const [namespace, name, cluster] = location.hash.length > 1 ? location.hash.slice(1).split("/") : [first?.namespace, first?.name];
  if (!isLatest()) return;
  fill("rollouts", draw.rollouts, rollouts, namespace, name);
  if (!name) return;
  const base = `#${namespace}/${name}`;
  if (location.hash.length <= 1) history.replaceState(null, "", base);
  const query = cluster ? `?${new URLSearchParams({ cluster })}` : "";
  const path = `/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}${query}`;
  const { stages, clusters = [], holds = [], requests, ...headline } = await get(path);
  if (!isLatest()) return;
  document.title = `${name}: ${headline.reason}`;
  fill("headline", draw.headline, headline, holds);
  fill("stages", draw.stages, stages, holds, base, cluster);
  fill("requests", draw.requests, requests);
  fill("clusters", draw.clusters, clusters, base, cluster);
}

async function refresh() {
  clearTimeout(timer);
  round += 1;
  const mine = round;
  const isLatest = () => mine === round;
  let problem = "";
  try {
    if (!document.hidden) await load(isLatest);
  } catch (error) {
    problem = `What is shown may be out of date: ${error.message}`;
  }
  if (!isLatest()) return;
  Object.assign(document.getElementById("error"), { textContent: problem, hidden: !problem });
  timer = setTimeout(refresh, pollMilliseconds);
}

addEventListener("hashchange", refresh);
addEventListener("visibilitychange", refresh);
refresh();
