# Holds the volume for an hour once the Job is over, for `oc cp`.
apiVersion: v1
kind: Pod
metadata:
  name: reader
  namespace: upgrade-monitor
spec:
  automountServiceAccountToken: false
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: reader
      image: upgrade-monitor # Replace this with your build of ../Containerfile.
      command: [sleep, "3600"]
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: data, mountPath: /data, readOnly: true}
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: artifacts}
