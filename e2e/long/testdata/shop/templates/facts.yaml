apiVersion: v1
kind: ConfigMap
metadata: {name: facts}
data:
  kubernetes: {{ quote .Capabilities.KubeVersion.Version }}
