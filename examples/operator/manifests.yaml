apiVersion: v1
kind: Namespace
metadata: {name: example}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: example}
spec:
  selector:
    matchLabels: {app: agent}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 50%}
  template:
    metadata:
      labels: {app: agent}
    spec:
      tolerations: [{operator: Exists}]
      containers:
        - name: agent
          image: example.invalid/agent # The operator adds its release as the tag.
          securityContext: {privileged: true}
