# Wraps a repository's `setup`, so that the usual install commands work as they are written.

# Corepack would write beside node, which is read-only. provide_tools installs the pinned package manager instead.
corepack() { case $1 in enable | prepare | install) ;; *) "$@" ;; esac; }
export -f corepack

has() { command -v "$1" >/dev/null && ! realpath "$(command -v "$1")" | grep -q corepack; }

# provide_npm_tool PROGRAM PACKAGE@VERSION [pinned]
provide_npm_tool() {
  [ -x "$HOME/.local/bin/$1" ] || { [ -z "$3" ] && has "$1"; } || (cd / && npm install --global --silent "$2")
}

# In a virtualenv of its own, because `uv sync` removes from the project's whatever the lockfile does not name.
provide_python_tool() {
  has "$1" && return
  python3 -m venv "$HOME/.tools/$1" && "$HOME/.tools/$1/bin/pip" install --quiet "$1" &&
    ln -s "$HOME/.tools/$1/bin/$1" "$HOME/.local/bin/$1"
}

provide_virtualenv() { [ -d "$VIRTUAL_ENV" ] || python3 -m venv "$VIRTUAL_ENV"; }

# Java has its own ways to name a proxy and a certificate.
provide_java_settings() {
  keytool -importcert -noprompt -file "$SSL_CERT_FILE" -keystore "$SSL_CERT_FILE.p12" -storepass gateway 2>/dev/null
  local port=${HTTPS_PROXY##*:} scheme
  JAVA_TOOL_OPTIONS="-Djavax.net.ssl.trustStore=$SSL_CERT_FILE.p12 -Djavax.net.ssl.trustStorePassword=gateway"
  for scheme in http https; do JAVA_TOOL_OPTIONS+=" -D$scheme.proxyHost=127.0.0.1 -D$scheme.proxyPort=$port"; done
  export JAVA_TOOL_OPTIONS
  mkdir -p "$HOME/.m2"
  echo "<settings><proxies><proxy><protocol>https</protocol><host>127.0.0.1</host><port>$port</port></proxy></proxies></settings>" \
    >"$HOME/.m2/settings.xml"
}

# Prints, for each package installed from the workspace, whether it is a `link` or a `copy`, and its folder.
own_packages() {
  "$VIRTUAL_ENV/bin/python" -I - <<'PYTHON'
import glob, json, os, re, sysconfig, urllib.parse
for note in glob.glob(sysconfig.get_path("purelib") + "/*.dist-info/direct_url.json"):
    origin = json.load(open(note))
    if "dir_info" in origin and (origin["url"] + "/").startswith("file:///workspace/"):
        files = open(os.path.join(os.path.dirname(note), "RECORD")).read()
        linked = origin["dir_info"].get("editable") and not re.search(r"^[^_.\n][^,\n]*\.py,|\.so,", files, re.M)
        print("link" if linked else "copy", urllib.parse.unquote(origin["url"][7:]))
PYTHON
}

# `pip install .` copies the project as it is now. A link to the checkout runs whichever commit is there.
link_own_packages() {
  own_packages | while read -r kind folder; do
    [ "$kind" = copy ] || continue
    if has uv; then uv pip install --quiet --no-deps -e "$folder"; else pip install --quiet --no-deps -e "$folder"; fi </dev/null
    git clean -fdxq -- "$folder/build"
  done
  true
}

# Prints `link` if the project's Python packages are installed and nothing was built or copied from their code.
describe_own_packages() {
  own_packages | cut -d' ' -f1 | sort -u
  git ls-files --others -- '*.so' ':!*node_modules/*' | sed -n '1s/.*/copy/p'
}
