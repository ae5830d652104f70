// The address says what is shown: #NAMESPACE/NAME/CLUSTER.

const form = /^#([a-z0-9][\w-]*)\/([a-z0-9][\w.-]*)(?:\/([^/]+))?\/?$/i;

export const addressOf = ({ namespace, name }) => `#${namespace}/${name}`;

// The result has base, the rollout's own address, if a rollout is named, and malformed if something else is.
export function parse(hash) {
  if (hash.length <= 1) return {};
  const [matched, namespace, name, cluster] = form.exec(hash) ?? [];
  if (!matched) return { malformed: hash };
  return { namespace, name, cluster, base: addressOf({ namespace, name }) };
}
