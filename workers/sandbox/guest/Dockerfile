# The image that sandboxes run in where bubblewrap cannot and the project names none.
# Any image serves that has bash, perl, git and GNU tar; start FROM this one to add a toolchain.
FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    build-essential ca-certificates curl git postgresql procps python-is-python3 python3-dev python3-venv \
    redis-server ripgrep \
  && rm -rf /var/lib/apt/lists/*
