# In place of tf-serving.yaml, on a cluster that has KServe.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: textmill
spec:
  predictor:
    model:
      modelFormat: {name: tensorflow}
      runtime: kserve-tensorflow-serving
      # The tag of TF Serving's image. KServe's default is too old for these models.
      runtimeVersion: 2.21.0
      storageUri: pvc://textmill/serving
      resources:
        requests: {cpu: 500m, memory: 1Gi}
        limits: {cpu: "1", memory: 2Gi}
