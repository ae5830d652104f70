// Turns the hub's data into elements. A string only ever becomes a text node or a property.

const states = ["Succeeded", "RolledBack", "Failed", "Soaking", "Progressing", "Unreachable", "Skipped", "Untouched", "Waiting"];

function h(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

const link = (href, className, ...children) => Object.assign(h("a", className, ...children), { href });
const words = (name) => name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
const count = (summary, state) => summary[state[0].toLowerCase() + state.slice(1)] ?? 0;
const done = (s) => `${s.succeeded + (s.rolledBack ?? 0)} of ${s.total - (s.untouched ?? 0)}`;

function badge({ condition, reason }) {
  const tone = { Ready: "Succeeded", Stalled: "Failed" }[condition] ?? (reason === "Progressing" ? "Progressing" : "Unreachable");
  return h("span", `badge ${tone}`, words(reason));
}

// Each part is a state and its weight.
function bar(parts) {
  return h("div", "bar", parts.filter(([, weight]) => weight > 0).map(([state, weight]) => {
    const part = h("span", state);
    part.style.flexGrow = weight;
    return part;
  }));
}

const clusterBar = (summary) => bar(states.map((state) => [state, count(summary, state)]));

function gates(results = []) {
  const tones = { Good: "Succeeded", Breach: "Failed" };
  return results.filter((gate) => gate.type !== "preflight" || gate.lastOutcome !== "Good").map((gate) => h("div", "gate",
    h("span", `badge ${tones[gate.lastOutcome] ?? "Unreachable"}`, words(gate.lastOutcome ?? "waiting")),
    h("b", "", gate.name ?? gate.type),
    h("span", "quiet", gate.values?.join(" → ") ?? gate.message)));
}

const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });

function hold({ kind, clusters = [], clusterCount = 0, cause, until, command }) {
  const more = clusterCount > clusters.length ? ` and ${clusterCount - clusters.length} more` : "";
  return h("div", "hold",
    h("span", "badge Unreachable", words(kind)),
    clusterCount > 0 && h("b", "", clusters.join(", ") + more),
    h("span", "", cause),
    until && h("span", "quiet", `until ${moment(until)} at the latest`),
    command && h("code", "", command));
}

export function rollouts(all, namespace, name) {
  if (all.length === 0) return [h("p", "quiet", "There is no FleetRollout here. To see other namespaces, run with -n or -A.")];
  return all.map((r) => link(`#${r.namespace}/${r.name}`, r.namespace === namespace && r.name === name ? "card chosen" : "card",
    h("div", "row", h("b", "", r.name), badge(r)), clusterBar(r.summary), h("div", "quiet", `${r.namespace} · ${done(r.summary)}`)));
}

export function headline(r, holds) {
  // A hold on the whole rollout has the name of the reason that it gives, and that one is told already.
  const others = holds.filter(({ stage, kind }) => !stage && kind !== r.reason);
  return [
    h("div", "row", h("h2", "", r.name), badge(r), h("span", "quiet", `revision ${r.revision} · attempt ${r.attemptID}`)),
    h("p", "", r.message),
    ...others.map(hold),
    ...(r.next ?? []).map((command) => h("p", "next", h("span", "quiet", "Next"), h("code", "", command))),
    h("div", "legend", states.filter((state) => count(r.summary, state) > 0).map((state) =>
      h("span", "", h("i", `cell ${state}`), `${count(r.summary, state)} ${words(state)}`))),
  ];
}

// An older hub gives no holds, and says only in waitsFor why a stage stands still.
function stageNote(stage, holds) {
  if (holds.some(({ clusterCount }) => !clusterCount)) return "";
  if (stage.waitsFor) return `waits for ${stage.waitsFor}`;
  return stage.wave && `wave: ${stage.wave}`;
}

export function stages(all, holds, base, chosen) {
  const holdsOn = ({ name }) => holds.filter(({ stage }) => stage === name);
  const named = all.reduce((sum, stage) => sum + stage.summary.total, 0) <= 40;
  const cell = ({ name, state }) => Object.assign(
    link(`${base}/${name}`, `cell ${state}${named ? " named" : ""}${name === chosen ? " chosen" : ""}`, named && name),
    { title: `${name}: ${words(state)}`, ariaLabel: `${name}: ${words(state)}` });
  return all.map((stage) => h("section", "card",
    h("div", "row", h("h3", "", stage.name), h("span", "quiet", done(stage.summary)),
      stage.approvedBy && h("span", "quiet", `approved by ${stage.approvedBy}`),
      h("span", "note", stageNote(stage, holdsOn(stage)))),
    clusterBar(stage.summary), holdsOn(stage).map(hold), gates(stage.gates),
    (stage.groups ?? []).map((group) => h("div", "group",
      h("div", "quiet", group.name ?? `group ${group.index}`), h("div", "map", group.clusters.map(cell))))));
}

const shownAnswers = 5;

function request({ action, requestedBy, message }, time, tone, state) {
  return h("div", "request",
    h("span", `badge ${tone}`, state), h("b", "", action),
    h("span", "quiet", `by ${requestedBy}, ${moment(time)}`), h("span", "", message));
}

// The newest come first.
export function requests({ recent = [], pending = [], unreadable } = {}) {
  if (recent.length + pending.length === 0) return [];
  const answer = (r) => request(r, r.time, r.result === "Applied" ? "Succeeded" : "Failed", words(r.result));
  return [h("section", "card",
    h("h3", "", "Requests"),
    pending.toReversed().map((r) => request(r, r.created, "Unreachable", "no answer yet")),
    recent.slice(-shownAnswers).toReversed().map(answer),
    unreadable && h("p", "quiet", unreadable))];
}

// If its cluster's message quotes the release's, that is not said again.
function release(r, isQuoted) {
  const tone = r.phase === "Failed" ? "Failed" : "Progressing";
  const batchTone = (i) => {
    if (r.phase === "Succeeded" || i < r.currentBatch) return "Succeeded";
    return i === r.currentBatch ? tone : "Waiting";
  };
  const shares = (r.traffic ?? []).filter((share) => !share.tag);
  const tagged = (r.traffic ?? []).filter((share) => share.tag);
  const measure = (label, picture) => h("div", "measure", h("span", "quiet", label), picture);
  return h("div", "release",
    h("b", "", `${r.workloadRef.kind} ${r.workloadRef.name}`),
    r.totalBatches > 0 && measure(`batch ${r.currentBatch + 1} of ${r.totalBatches}`,
      bar(Array.from({ length: Math.min(r.totalBatches, 51) }, (_, i) => [batchTone(i), 1]))),
    measure(`${r.upgradedReadyReplicas} of ${r.rolloutTargetSize} pods`, bar([
      ["Succeeded", r.upgradedReadyReplicas],
      [tone, r.upgradedReplicas - r.upgradedReadyReplicas],
      ["Waiting", r.rolloutTargetSize - r.upgradedReplicas]])),
    shares.length > 0 && measure(`${shares.find((share) => share.role === "Latest")?.percent ?? 0}% of traffic`,
      bar(shares.toReversed().map((share) => [share.role === "Latest" ? tone : "Waiting", share.percent]))),
    tagged.map((share) => h("div", "quiet", `tag ${share.tag}: ${share.percent}% to ${share.role ?? share.name}`)),
    gates(r.gates), !isQuoted && h("div", "quiet", r.message));
}

function releases({ releases: reports = [], release: quotedName }) {
  const quoted = reports.find((r) => r.workloadRef.name === quotedName);
  return reports.map((r) => release(r, r === quoted));
}

export function clusters(all, base, chosen) {
  const heading = all.length > 0 ? "Needs attention" : "No cluster needs attention";
  const title = chosen ? link(base, "quiet", "← All that need attention") : h("h3", "", heading);
  return [title, ...all.map((c) => h("section", "card",
    h("div", "row",
      link(`${base}/${c.name}`, "", h("b", "", c.name)), h("span", `badge ${c.state}`, words(c.state)), h("span", "quiet", c.stage)),
    c.message && h("p", "", c.message), c.unreadable && h("p", "quiet", c.unreadable),
    chosen && releases(c)))];
}
