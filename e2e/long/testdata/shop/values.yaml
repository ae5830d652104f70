replicas: 3
# token goes into the pods' environment, label on the Deployment, and podLabel on its pods.
token: ""
label: none
podLabel: none
# refuse fails the rendering, with the token in the error.
refuse: false
