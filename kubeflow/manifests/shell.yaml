# A pod for copying data onto the volume, and for `textmill rollback`. Its fsGroup also lets the
# steps' user write to a new volume, where the storage driver honours it.
apiVersion: v1
kind: Pod
metadata:
  name: textmill-shell
spec:
  securityContext:
    runAsNonRoot: true
    fsGroup: 1000
    seccompProfile: {type: RuntimeDefault}
  terminationGracePeriodSeconds: 0
  containers:
    - name: shell
      image: IMAGE
      command: [sleep, infinity]
      workingDir: /mnt/textmill
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: textmill, mountPath: /mnt/textmill}
  volumes:
    - name: textmill
      persistentVolumeClaim: {claimName: textmill}
