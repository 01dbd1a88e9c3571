# TF Serving on a workspace's serving folder:
#
#   docker compose -f serving/compose.yaml up tfx-1.16
#
# Start the one service named for the TFX that trained the model (`libraries` in its model card).
# A model is promised to load in its own TensorFlow and in newer ones, not in older ones.
name: textmill

x-serving: &serving
  platform: linux/amd64
  environment:
    MODEL_NAME: textmill
  # TF Serving listens on every interface and asks for no password, so Docker keeps it local.
  ports:
    - 127.0.0.1:${TEXTMILL_GRPC_PORT:-8500}:8500
    - 127.0.0.1:${TEXTMILL_REST_PORT:-8501}:8501
  volumes:
    - type: bind
      # An absolute path, or one relative to this file.
      source: ${TEXTMILL_SERVING:-../textmill-workspace/serving}
      target: /models/textmill
      read_only: true
      bind:
        create_host_path: false

services:
  tfx-1.16:
    <<: *serving
    profiles: [tfx-1.16]
    image: tensorflow/serving:2.16.1
  tfx-1.21:
    <<: *serving
    profiles: [tfx-1.21]
    image: tensorflow/serving:2.21.0
