# TF Serving on the folder that Pusher writes. It takes up each new version by itself.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: textmill
spec:
  replicas: 1
  selector:
    matchLabels: {app: textmill}
  template:
    metadata:
      labels: {app: textmill}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: serving
          # No older than the TensorFlow that trained the model.
          image: tensorflow/serving:2.21.0
          command: [tensorflow_model_server]
          args:
            - --model_name=textmill
            - --model_base_path=/mnt/textmill/serving
            - --port=8500
            - --rest_api_port=8501
          ports:
            - {name: grpc, containerPort: 8500}
            - {name: http, containerPort: 8501}
          readinessProbe:
            httpGet: {path: /v1/models/textmill/metadata, port: http}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: textmill, mountPath: /mnt/textmill, readOnly: true}
      volumes:
        - name: textmill
          persistentVolumeClaim: {claimName: textmill}
---
apiVersion: v1
kind: Service
metadata:
  name: textmill
spec:
  selector: {app: textmill}
  ports:
    - {name: grpc, port: 8500, targetPort: grpc}
    - {name: http, port: 8501, targetPort: http}
