/** Any recent pip will do to install the newest. This one runs on Python 3.8 and later. */
const FIRST_PIP = "pip-25.0.1-py3-none-any.whl";

/** `make_venv FOLDER`. Debian's Python lacks ensurepip until python3-venv is installed, so pip then comes from the index. */
export const MAKE_VENV = `
make_venv() {
  python3 -c 'import ensurepip' 2>/dev/null && { python3 -m venv "$1"; return; }
  python3 -m venv --without-pip "$1" && python3 -I - <<'PYTHON' && "$1/bin/python" /tmp/${FIRST_PIP}/pip install --quiet pip
import os, re, urllib.parse, urllib.request
page = urllib.request.urlopen(os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/")
link = re.search('href="([^"#]*${FIRST_PIP})', page.read().decode())[1]
urllib.request.urlretrieve(urllib.parse.urljoin(page.url, link), "/tmp/${FIRST_PIP}")
PYTHON
}`;
