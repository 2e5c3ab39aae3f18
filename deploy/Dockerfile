# From the repository's root:
#   docker build -f deploy/Dockerfile -t aiswake:cpu .
#   docker build -f deploy/Dockerfile -t aiswake:cuda --build-arg DEVICE=cuda .
# torch's CUDA build brings its own libraries, so both stand on the same base.
ARG DEVICE=cpu

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/aiswake/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

FROM base AS torch-cpu
RUN python -m venv /opt/aiswake \
    && /opt/aiswake/bin/pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu

FROM base AS torch-cuda
RUN python -m venv /opt/aiswake && /opt/aiswake/bin/pip install torch==2.13.0

# A stage, which has no tag.
# hadolint ignore=DL3006
FROM torch-${DEVICE} AS build
COPY . /source
RUN /opt/aiswake/bin/pip install /source \
    && NUMBA_CACHE_DIR=/opt/aiswake/kernels python /source/deploy/docker/rehearse.py \
    && chmod -R a+rX /opt/aiswake/kernels

FROM base
COPY --from=build /opt/aiswake /opt/aiswake
COPY --chmod=755 deploy/docker/entrypoint.sh /usr/local/bin/
RUN useradd --uid 10001 --no-create-home --home-dir /tmp aiswake
USER 10001:10001
ENV NUMBA_CACHE_DIR=/tmp/kernels
ENTRYPOINT ["entrypoint.sh"]
CMD ["--help"]
