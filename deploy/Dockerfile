# From the repository's root: docker build -f deploy/Dockerfile -t millwright .
ARG BASE=docker.io/library/node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack --pack-destination /tmp

FROM ${BASE}
# Sandboxes use this image's toolchains. Add the ones that your projects need.
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    bubblewrap build-essential ca-certificates chromium fonts-liberation git openssh-client perl postgresql \
    python3 python3-venv \
  && rm -rf /var/lib/apt/lists/*
RUN --mount=from=build,source=/tmp,target=/packed \
  npm install --global --no-audit --no-fund /packed/millwright-*.tgz && npm cache clean --force
RUN useradd --create-home --home-dir /var/lib/millwright --uid 10001 millwright
USER millwright
# A volume that is mounted here takes its owner from this folder.
RUN mkdir /var/lib/millwright/projects
ENV MILLWRIGHT_HOME=/var/lib/millwright
VOLUME /var/lib/millwright
EXPOSE 3000
ENTRYPOINT ["millwright"]
CMD ["start", "--host", "0.0.0.0"]
