#!/usr/bin/env bash
# Usage: test-tools.sh missing | check_micromamba. What the tests need of the machine, for `npm test` and .ci/run alike.
# It is a shell script because .ci/run reads it before any npm package is installed.

has() { command -v "$1" >/dev/null; }
has_postgres() { has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }
is_system() { (. /etc/os-release && [ "$ID" = "$1" ]) 2>/dev/null; }

# Prints the packages that the machine lacks, one on each line, by their names on Debian.
missing() {
  for program in git curl perl podman runc redis-server cargo; do has $program || echo $program; done
  has bwrap || echo bubblewrap
  has_postgres || echo postgresql
  has ssh-keygen || echo openssh-client
  has go || echo golang-go
  python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv
  has chromium || has chromium-browser || if is_system ubuntu; then echo chromium-browser; else echo chromium; fi
  # It starts much faster than the whole browser, and only Debian packs it.
  ! is_system debian || has chromium-headless-shell || echo chromium-headless-shell
}

# The forge tests need Gitea, which Debian does not have.
check_micromamba() {
  has gitea || has micromamba && return
  echo "The forge tests install Gitea with micromamba, which is not on the PATH." >&2
  echo "Install it as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html says," >&2
  echo "or put Gitea's own program, gitea, on the PATH. Then run this again." >&2
  return 1
}

"$1"
