import { nameOf } from "../manifest";

/** By a package, what it needs from conda-forge. Packages whose wheels hold their libraries are not here. */
const LIBRARIES = new Map(
  Object.entries({
    psycopg: "libpq",
    psycopg2: "libpq",
    "psycopg-c": "libpq",
    mysqlclient: "mysql-devel pkg-config",
    mariadb: "mariadb-connector-c",
    pyodbc: "unixodbc",
    "python-ldap": "openldap cyrus-sasl",
    "django-auth-ldap": "openldap cyrus-sasl",
    gssapi: "krb5",
    pykerberos: "krb5",
    pylibmc: "libmemcached",
    "python-magic": "libmagic",
    pycairo: "cairo expat zlib xorg-xorgproto pkg-config",
    cairocffi: "cairo",
    cairosvg: "cairo",
    weasyprint: "pango",
    pygraphviz: "graphviz",
    pyicu: "icu pkg-config",
    pyaudio: "portaudio",
    pyvips: "libvips",
    wand: "imagemagick",
    pyzbar: "zbar",
    pytesseract: "tesseract",
    pdf2image: "poppler",
    gdal: "libgdal",
  }),
);
/** These need their libraries only where the project has them built from source. */
const WHEN_BUILT = new Map(
  Object.entries({
    lxml: "libxml2 libxml2-devel libxslt zlib pkg-config",
    xmlsec: "libxmlsec1 pkg-config",
    pillow: "libjpeg-turbo zlib",
    pycurl: "libcurl openssl",
  }),
);

/** `manifests` is the text in which the project may forbid a package's wheels. */
export function systemLibraries(requirements: string[], manifests: string): string[] {
  const hasBinary = requirements.some((each) => /^psycopg(\[.*binary|[-_]binary)/i.test(each));
  const fromSource = (manifests.match(/no-binary.*/g) ?? []).join().toLowerCase();
  const libraries = requirements.map(nameOf).flatMap((name) => {
    if (name === "psycopg" && hasBinary) return [];
    return (LIBRARIES.get(name) ?? (fromSource.includes(name) ? WHEN_BUILT.get(name) : undefined))?.split(" ") ?? [];
  });
  return [...new Set(libraries)];
}
