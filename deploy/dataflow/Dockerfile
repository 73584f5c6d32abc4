# Two images, built from the repository's root: `worker` runs the steps, and `launcher` is the Flex Template.
ARG BEAM_VERSION=2.79.0

FROM apache/beam_python3.11_sdk:${BEAM_VERSION} AS beam
FROM gcr.io/dataflow-templates-base/python311-template-launcher-base AS template

FROM python:3.11-slim AS worker
ARG BEAM_VERSION
# Add the extras that your texts need, such as those for Japanese or Chinese.
ARG EXTRAS=aws,gcp
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY . /tmp/keymatch
RUN pip install --no-cache-dir "apache-beam==${BEAM_VERSION}" "/tmp/keymatch[${EXTRAS}]" && rm -r /tmp/keymatch
# The processes of one machine share their compiled kernels.
ENV NUMBA_CACHE_DIR=/tmp/keymatch-kernels
ENTRYPOINT ["/opt/apache/beam/boot"]

FROM worker AS launcher
COPY --from=template /opt/google/dataflow/python_template_launcher /opt/google/dataflow/python_template_launcher
COPY deploy/dataflow/launch.py /template/launch.py
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launch.py
ENTRYPOINT ["/opt/google/dataflow/python_template_launcher"]
