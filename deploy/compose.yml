# See docs/deployment.md for the two values that deploy/.env must hold.
name: millwright

x-millwright: &millwright
  image: millwright
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 330s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    DATABASE_URL: postgresql://millwright:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/millwright
    MILLWRIGHT_SECRET_KEY: ${MILLWRIGHT_SECRET_KEY:?set it in deploy/.env}
    MILLWRIGHT_URL: ${MILLWRIGHT_URL:-http://127.0.0.1:3000}

services:
  postgres:
    # The same major version as the image's pg_dump, which `millwright backup` runs.
    image: docker.io/library/postgres:15
    command: ["postgres", "-c", "max_connections=300"]
    restart: unless-stopped
    environment:
      POSTGRES_USER: millwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "millwright"]
      interval: 2s
      retries: 30

  web:
    <<: *millwright
    command: ["start", "--host", "0.0.0.0", "--no-worker"]
    ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *millwright
    command: ["worker"]
    # Projects made in the browser: the only copy, which every worker must see and which must outlive its container.
    volumes: ["projects:/var/lib/millwright/projects"]
    # Bubblewrap makes namespaces and mounts, which Docker's default profiles forbid. It needs no capability.
    security_opt: ["seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"]
    cap_drop: [ALL]

volumes:
  postgres:
  projects:
