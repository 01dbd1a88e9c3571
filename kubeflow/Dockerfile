# The image of every step. From the checkout's root:
#   docker build -f kubeflow/Dockerfile -t REGISTRY/textmill:TAG .
# With `--target worker`, the image of Beam's workers on Dataflow.

ARG TFX=1.21

# Debian 13, since TFX 1.21 needs glibc 2.39. The full image has the compiler for pyfarmhash.
FROM python:3.11-trixie AS build
ARG TFX
# More packages: your labeler's libraries, or tensorflow[and-cuda] for a GPU.
ARG PACKAGES=""
ENV VIRTUAL_ENV=/opt/textmill UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
# Seeded with pip, which Beam's entry point asks whether Beam is installed.
RUN pip install --no-cache-dir uv && uv venv --seed $VIRTUAL_ENV
WORKDIR /source
# The libraries first, so that an edit to the code does not install them again.
COPY pyproject.toml ./
COPY constraints/tfx-$TFX.txt constraints.txt
RUN uv pip install --constraint constraints.txt --requirement pyproject.toml $PACKAGES
COPY . .
RUN uv pip install --no-deps .

FROM python:3.11-slim-trixie AS base
COPY --from=build /opt/textmill /opt/textmill
# GKE and Vertex AI mount the GPU's driver at /usr/local/nvidia, and add it to no path.
ENV PATH=/opt/textmill/bin:$PATH:/usr/local/nvidia/bin \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64:/usr/local/nvidia/lib \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/var/cache/numba \
    PYTHONUNBUFFERED=1
# CUDA's own libraries come as wheels, each in a folder of its own.
RUN find /opt/textmill -type d -path '*/site-packages/nvidia/*/lib' > /etc/ld.so.conf.d/cuda.conf \
    && ldconfig
# Open to any user, since a cluster may impose its own, and numba compiles anew for another CPU.
RUN python -m textmill.pipeline.precompile && chmod -R a+rwX $NUMBA_CACHE_DIR
WORKDIR /tmp

# Each stack's Beam, as in constraints/.
FROM apache/beam_python3.11_sdk:2.72.0 AS beam-1.16
FROM apache/beam_python3.11_sdk:2.79.0 AS beam-1.21
FROM beam-$TFX AS beam

# Dataflow runs an image's own entry point. It stays root, as Beam's own image is.
FROM base AS worker
COPY --from=beam /opt/apache/beam /opt/apache/beam
# Beam would otherwise make a new environment, which cannot see /opt/textmill.
ENV RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
ENTRYPOINT ["/opt/apache/beam/boot"]

FROM base AS step
RUN useradd --uid 1000 --no-create-home --home-dir /tmp textmill
# A number, which Kubernetes needs to see that it is not root.
USER 1000:1000
CMD ["textmill", "--help"]
