import type { CiRun } from "./read-ci";

/** Debian's and Alpine's names. Compilers, and what every Python or Node already brings, are left out on purpose. */
const CONDA_PACKAGES: [RegExp, string][] = [
  [/^(libpq|postgresql)-dev$/, "libpq"],
  [/^(default-)?lib(mysqlclient|mariadb)-dev$/, "mysql-devel"],
  [/^libcurl4-\w+-dev$/, "libcurl"],
  [/^libxml2-(dev|utils)$/, "libxml2"],
  [/^libxslt1?-dev$/, "libxslt"],
  [/^libsqlite3-dev$|^sqlite3$/, "sqlite"],
  [/^libyaml-dev$/, "yaml"],
  [/^libmagic(1|-dev)$/, "libmagic"],
  [/^libldap2?-dev$/, "openldap"],
  [/^libsasl2-dev$/, "cyrus-sasl"],
  [/^libkrb5-dev$/, "krb5"],
  [/^libgdal-dev$|^gdal-bin$/, "libgdal"],
  [/^libgeos-dev$/, "geos"],
  [/^libproj-dev$/, "proj"],
  [/^libvips(-dev|42)?$/, "libvips"],
  [/^libcairo2(-dev)?$/, "cairo"],
  [/^libpango(1\.0-dev|-1\.0-0)$/, "pango"],
  [/^libsndfile1(-dev)?$/, "libsndfile"],
  [/^libsodium-dev$/, "libsodium"],
  [/^libzmq3-dev$/, "zeromq"],
  [/^libpcap-dev$/, "libpcap"],
  [/^libhdf5-dev$/, "hdf5"],
  [/^libgmp-dev$/, "gmp"],
  [/^libuv1-dev$/, "libuv"],
  [/^libevent-dev$/, "libevent"],
  [/^libeigen3-dev$/, "eigen"],
  [/^libboost[\w-]*-dev$/, "libboost-devel"],
  [/^libfmt-dev$/, "fmt"],
  [/^libcmocka-dev$/, "cmocka"],
  [/^protobuf-compiler$/, "libprotobuf"],
  [/^poppler-utils$/, "poppler"],
  [/^tesseract-ocr$/, "tesseract"],
  [/^ninja-build$/, "ninja"],
];
const SAME_NAME =
  /^(gettext|graphviz|pandoc|ffmpeg|imagemagick|ghostscript|jq|ripgrep|zsh|fish|tmux|bison|flex|swig|nasm)$/;

/** The conda-forge packages for what a job installs with the system's package manager, as far as they are known. */
export function systemPackages({ commands, steps }: CiRun): string[] {
  const installs = commands.filter(({ words }) => /^(apt(-get)?\b.* install|apk\b.* add) /.test(words.join(" ")));
  const names = [
    ...installs.flatMap(({ words, standsAlone }) => (standsAlone ? words : [])),
    ...steps.flatMap(({ action }) =>
      /apt/.test(action?.name ?? "") ? (action?.inputs.packages?.split(/[\s,]+/) ?? []) : [],
    ),
  ];
  return names.flatMap((name) =>
    SAME_NAME.test(name) ? name : (CONDA_PACKAGES.find(([debian]) => debian.test(name))?.[1] ?? []),
  );
}
