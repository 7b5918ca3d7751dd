# Judges the next upgrade from inside the cluster. The Job completes if the
# cluster conforms, and fails if not. When its own node is drained, the next pod
# resumes the recording.
apiVersion: batch/v1
kind: Job
metadata:
  name: upgrade-monitor
  namespace: upgrade-monitor
spec:
  # Not --timeout, which would begin again with each pod.
  activeDeadlineSeconds: 43200
  # For crashes and for exit code 2. Drains do not count.
  backoffLimit: 6
  # A recording has one writer.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      # Evicted, preempted, or on a node that was lost.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      # Stopped by SIGTERM in any other way: see the command.
      - action: Ignore
        onExitCodes: {containerName: monitor, operator: In, values: [75]}
      # A verdict: failed or inconclusive.
      - action: FailJob
        onExitCodes: {containerName: monitor, operator: In, values: [1, 3]}
  template:
    spec:
      serviceAccountName: upgrade-monitor
      restartPolicy: Never
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: monitor
          image: upgrade-monitor # Replace this with your build of ../Containerfile.
          # On SIGTERM the monitor judges what it has seen so far, and may exit 0.
          # That would complete the Job, which no podFailurePolicy can prevent.
          command:
            - bash
            - -c
            - |
              upgrade-monitor "$@" &
              trap 'kill -TERM $!; wait $!; exit 75' TERM
              wait $!
            - upgrade-monitor
          args:
            - run
            - --resume
            - --artifact-dir=/data/$(JOB_UID)
            - --ready-file=/scratch/ready
            - --wait-for-cluster=30m
          env:
            # A folder for each Job, or the next one would resume this one's
            # recording and repeat its verdict.
            - name: JOB_UID
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
          readinessProbe:
            exec: {command: [test, -e, /scratch/ready]}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: artifacts}
        - name: scratch
          emptyDir: {}
