# Functions for the sandboxes that install packages from conda-forge. No file or variable of a project is in them.

# No settings file is read, so no other channel can take part. The index under the home folder counts as fresh.
# Its output is kept in /tmp/output, and printed from the first error on.
mamba() {
  MAMBA_ROOT_PREFIX=$HOME/.mamba MAMBA_SSL_VERIFY=$SSL_CERT_FILE PATH=/tmp/micromamba:$PATH \
    micromamba "$@" --no-rc --override-channels --channel conda-forge --repodata-ttl 31536000 >/tmp/output 2>&1 && return
  sed -nE '/^(error|critical) /,$p' /tmp/output | grep . || tail /tmp/output
  return 1
}

fetch_index() {
  mamba create --yes --dry-run --prefix /tmp/unused ca-certificates
}

# offered_versions PACKAGE
offered_versions() {
  mamba search --json "$1" && grep -oP '"version": *"\K[^"]+' /tmp/output | sort -u >/tmp/answer
}

# install_packages PREFIX ARGUMENT...
install_packages() {
  local prefix=$1
  shift
  mamba create --yes --always-copy --prefix "$prefix" "$@" || return
  # Python would make the machine's compiler use this linker, which cannot find the machine's libraries.
  rm -f "$prefix"/{share/python_,}compiler_compat/ld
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

# link_folder PREFIX LINK TARGET
link_folder() {
  mkdir -p "$(dirname "$1/$2")" && ln -sT "$1/$3" "$1/$2"
}

# Links the libraries that the machine lacks. With all of them on the loader's path, its own programs would break.
# link_libraries PREFIX
link_libraries() {
  local library name own
  for library in "$1"/lib/*.so "$1"/lib/*.so.*; do
    name=${library##*/}
    for own in {/usr/local,/usr,}/lib{/"$HOSTTYPE"-linux-gnu,64,}/"$name" ""; do [ -e "$own" ] && break; done
    case $name in
      # A version manager's interpreter keeps its own beside it.
      libpython* | libruby* | libnode*) continue ;;
      # A newer one serves older programs too, and these packages need it.
      libstdc++.so.6) [ -n "$own" ] && basename -a "$(realpath "$own")" "$(realpath "$library")" | sort -CV && own= ;;
    esac
    [ -n "$own" ] || [ ! -f "$library" ] || ln -s "$library" "$1/missing-lib/"
  done
}
