import { type Diagnosis, type FailureRules, missingPackage, wrongToolchain } from "../failure-rules";

/** The conda-forge packages of common system libraries, with what their headers, files and pkg-config call them. */
const LIBRARIES = Object.entries({
  libpq: /^(pq|pq-fe|postgresql)$/,
  openssl: /^(openssl|ssl|crypto)$/,
  zlib: /^(z|zlib)$/,
  bzip2: /^(bz2|bzlib|bzip2)$/,
  xz: /^lzma$/,
  zstd: /^zstd$/,
  libffi: /^ffi$/,
  sqlite: /^sqlite3$/,
  libxml2: /^xml2?$/,
  libxslt: /^xslt$/,
  yaml: /^yaml$/,
  libcurl: /^curl$/,
  "libjpeg-turbo": /^jpeg(lib)?$/,
  libpng: /^png(16)?$/,
  freetype: /^(freetype2?|ft2build)$/,
  cairo: /^cairo$/,
  pango: /^pango(cairo)?$/,
  glib: /^(glib|gobject|gthread)$/,
  libgl: /^gl$/,
  libvips: /^vips$/,
  libmagic: /^magic$/,
  gmp: /^gmp$/,
  icu: /^(icu(uc|i18n)?|unicode)$/,
  pcre2: /^pcre2$/,
  ncurses: /^n?cursesw?$/,
  readline: /^readline$/,
  openldap: /^(ldap|lber)$/,
  "cyrus-sasl": /^sasl2?$/,
  krb5: /^(krb5|gssapi)$/,
  unixodbc: /^(sql|odbc)$/,
  "mysql-devel": /^mysql(client)?$/,
  libsodium: /^sodium$/,
  libuv: /^uv$/,
  "libboost-devel": /^boost$/,
  eigen: /^eigen3?$/,
  fmt: /^fmt$/,
  gtest: /^gtest$/,
  catch2: /^catch2$/,
  libprotobuf: /^protobuf$/,
  hdf5: /^hdf5$/,
  libgdal: /^gdal$/,
  geos: /^geos(_c)?$/,
  dbus: /^dbus$/,
  "alsa-lib": /^(alsa|asound)$/,
});

function missingLibrary(name: string): Diagnosis {
  const stem = name
    .toLowerCase()
    .replace(/^lib/, "")
    .replace(/[./].*|-\d.*/, "");
  return missingPackage(name, LIBRARIES.find(([, names]) => names.test(stem))?.[0]);
}

/** The packages of every language may build on C and C++, so these serve them all. */
export const failures: FailureRules = {
  signs: [
    {
      pattern:
        /fatal error: '?([\w/.+-]+\.h(?:pp)?)'?(?:: No such file| file not found)|cannot find -l([\w+-]+)|(?<![\w+-])(lib[\w+.-]{1,60}?\.so[\d.]*): cannot open shared object/,
      read: missingLibrary,
    },
    {
      pattern:
        /No package '([\w.+-]+)' found|Package '?([\w.+-]+)'?,? (?:was not found in the pkg-config|required by '[^'\n]*', not found)|The system library `([\w.+-]+)` required by|Could not find a package configuration file provided by "([\w+-]+)"|^CMake Error.*\n {2}Could NOT find ([\w+-]+)/m,
      read: missingLibrary,
    },
    { pattern: /No CMAKE_(?:C|CXX)_COMPILER could be found/, read: () => missingPackage("a compiler", "cxx-compiler") },
    {
      pattern: /unable to find a build program corresponding to "Ninja"/,
      read: () => missingPackage("Ninja", "ninja"),
    },
    {
      pattern: /CMake (\d[\d.]*)(?:\.\.\.[\d.]+)? or higher is required/,
      read: (version) => wrongToolchain("CMake", "cmake", version),
    },
    { pattern: /Compatibility with CMake < 3\.5 has been removed/, read: () => wrongToolchain("CMake", "cmake", "3") },
  ],
  errorLine: /^\S{1,300}:\d+(?::\d+)?: (?:fatal )?error: |undefined reference to |^CMake Error/,
  filler:
    /^g?make(?:\[\d+\])?: (?:\*\*\* .*Error \d|Entering|Leaving)|^ninja: build stopped|^-- |^compilation terminated|^collect2: /,
};
