# Holds the data and the serving folder. The steps and the server may be on different nodes.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: textmill
spec:
  # On a cluster of one node, such as kind's, use ReadWriteOnce.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 20Gi
