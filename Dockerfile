FROM debian:bookworm-slim AS system
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3 wordnet-base \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt /var/cache/debconf/*-old
ENV PATH=/opt/venv/bin:$PATH HF_HOME=/opt/huggingface HF_HUB_DISABLE_TELEMETRY=1


FROM system AS builder
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates python3-venv \
 && python3 -m venv /opt/venv
ENV PIP_NO_CACHE_DIR=1
WORKDIR /source
# pypi (CUDA 13), cu126 (also runs on TIRA's GTX 1080) or cpu
ARG TORCH=pypi
ARG TORCH_INDEX=https://download.pytorch.org/whl
COPY requirements.lock setup.cfg ./
RUN python -c "import configparser as c; p = c.ConfigParser(); p.read('setup.cfg'); print(p['options']['install_requires'])" > needed \
 && if [ "$TORCH" != pypi ]; then \
      pip install --no-deps --index-url "$TORCH_INDEX/$TORCH" "$(grep '^torch==' requirements.lock)+$TORCH"; \
    fi \
 && pip install --constraint requirements.lock --requirement needed \
 && cd /opt/venv/lib/python3*/site-packages && rm -rf torch/include torch/test \
 && find . -type d -name tests -prune -exec rm -rf {} +


FROM builder AS encoders
# A checkpoint folder inside the build context, which takes the bundled one's place.
ARG CHECKPOINT=models
COPY docker/fetch_encoders.py ./
COPY models/config.json default/
COPY $CHECKPOINT/ checkpoint/
RUN python fetch_encoders.py default checkpoint && rm -rf "$HF_HOME/xet" && chmod -R a+rX "$HF_HOME"


FROM builder AS package
ARG CHECKPOINT=models
COPY $CHECKPOINT/ models/
COPY models/__init__.py models/
COPY pyproject.toml README.md ./
COPY detector/ detector/
RUN pip install --no-deps --root /package . && chmod -R a+rX /package


FROM system
COPY --from=builder /opt/venv /opt/venv
COPY --from=encoders /opt/huggingface /opt/huggingface
COPY --from=package /package/opt/venv /opt/venv
COPY entrypoint.sh docker/detector-train /usr/local/bin/
# A --user may have no name and no home, and torch asks for both.
ENV HF_HUB_OFFLINE=1 HOME=/tmp USER=detector NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Exports are looked for in both, and a mounted checkpoint's is written to the first.
ENV DETECTOR_CACHE=/tmp/.cache/detector:/opt/exports
# The link serves a shell that resets PATH. Scoring a text for each encoder makes the int8 exports, and a checkpoint
# that cannot score offline fails the build, not the run.
RUN chmod 755 /usr/local/bin/entrypoint.sh /usr/local/bin/detector-train \
 && ln -s /opt/venv/bin/detector /usr/local/bin/detector \
 && echo '{"id": 1, "text1": "One text.", "text2": "Dieser zweite Text ist lang genug, damit man seine Sprache erkennt."}' \
      > /tmp/dataset.jsonl \
 && DETECTOR_CACHE=/opt/exports detector predict /tmp/dataset.jsonl /tmp/output --device cpu \
 && chmod -R a+rX /opt/exports \
 && find /tmp -mindepth 1 -delete
ENTRYPOINT ["/usr/local/bin/entrypoint.sh"]
