# Functions for the sandboxes that install packages from conda-forge. No file or variable of a project is in them.

# No settings file is read, so no other channel can take part. The index under the home folder counts as fresh.
mamba() {
  MAMBA_ROOT_PREFIX=$HOME/.mamba MAMBA_SSL_VERIFY=$SSL_CERT_FILE PATH=$PATH:/tmp/micromamba \
    micromamba "$@" --no-rc --override-channels --channel conda-forge --repodata-ttl 31536000
}

fetch_index() {
  mamba create --quiet --yes --dry-run --prefix /tmp/unused ca-certificates
}

# offered_versions PACKAGE
offered_versions() {
  mamba search --json "$1" >/tmp/offered.json || return
  grep -oP '"version": *"\K[^"]+' /tmp/offered.json | sort -u >/tmp/answer
}

# install_packages PREFIX ARGUMENT...
install_packages() {
  local prefix=$1
  shift
  mamba create --quiet --yes --always-copy --prefix "$prefix" "$@" || return
  mkdir -p "$prefix/named-bin" "$prefix/missing-lib"
  ls "$prefix/conda-meta" >/tmp/answer
}

# Links the programs of the packages that were asked for. Those of their dependencies must not hide the machine's.
# link_programs PREFIX PACKAGE...
link_programs() {
  local prefix=$1 name
  shift
  for name; do
    ls "$prefix/conda-meta" | grep -P "^\Q$name\E-[^-]+-[^-]+\.json$" | while read -r record; do
      grep -oP '"\Kbin/[^"/]+' "$prefix/conda-meta/$record" | sort -u | while read -r program; do
        ln -sf "$prefix/$program" "$prefix/named-bin/"
      done
    done
  done
}

# Links the libraries that the machine lacks. With all of them on the loader's path, its own programs would break.
# A newer C++ library is the exception: it serves older programs too, and these packages need it.
# link_libraries PREFIX
link_libraries() {
  local prefix=$1 library name own
  PATH=$PATH:/sbin:/usr/sbin ldconfig -p | awk 'NR > 1 { print $1, $NF }' >/tmp/libraries
  for library in "$prefix"/lib/*.so "$prefix"/lib/*.so.*; do
    name=${library##*/}
    own=$(awk -v name="$name" '$1 == name { print $2; exit }' /tmp/libraries)
    if [ "$name" = libstdc++.so.6 ] && [ -n "$own" ]; then
      basename -a "$(realpath "$own")" "$(realpath "$library")" | sort -CV && own=
    fi
    [ -n "$own" ] || [ ! -f "$library" ] || ln -s "$library" "$prefix/missing-lib/"
  done
}
