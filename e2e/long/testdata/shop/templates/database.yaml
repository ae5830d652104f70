apiVersion: v1
kind: Secret
metadata: {name: database}
data:
  user: {{ b64enc "planted-user" }}
  password: {{ randAlphaNum 24 | b64enc }}
