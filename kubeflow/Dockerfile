# The image of every step. From the checkout's root:
#   docker build -f kubeflow/Dockerfile -t REGISTRY/textmill:TAG .

# Debian 13, since TFX 1.21 needs glibc 2.39. The full image has the compiler for pyfarmhash.
FROM python:3.11-trixie AS build
ARG TFX=1.21
# More packages: your labeler's libraries, or tensorflow[and-cuda] for a GPU.
ARG PACKAGES=""
ENV VIRTUAL_ENV=/opt/textmill UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
RUN pip install --no-cache-dir uv && uv venv $VIRTUAL_ENV
WORKDIR /source
# The libraries first, so that an edit to the code does not install them again.
COPY pyproject.toml ./
COPY constraints/tfx-$TFX.txt constraints.txt
RUN uv pip install --constraint constraints.txt --requirement pyproject.toml $PACKAGES
COPY . .
RUN uv pip install --no-deps .

FROM python:3.11-slim-trixie
COPY --from=build /opt/textmill /opt/textmill
ENV PATH=/opt/textmill/bin:$PATH \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/var/cache/numba \
    PYTHONUNBUFFERED=1
# Open to any user, since a cluster may impose its own, and numba compiles anew for another CPU.
RUN python -m textmill.pipeline.precompile \
    && chmod -R a+rwX $NUMBA_CACHE_DIR \
    && useradd --uid 1000 --no-create-home --home-dir /tmp textmill
# A number, which Kubernetes needs to see that it is not root.
USER 1000:1000
WORKDIR /tmp
CMD ["textmill", "--help"]
