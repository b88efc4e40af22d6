import type { SetupRules } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { providePrefetch } from "../prefetch";

const FOLDER = `${SANDBOX_HOME}/.cmake/downloads`;
/** Given to `cmake -C`, it points FetchContent at what set-up left in the layer. */
export const DOWNLOADS = `${FOLDER}.cmake`;

const SHELL_FUNCTIONS = `
remember_cmake_download() {
  echo "set(FETCHCONTENT_SOURCE_DIR_\${1^^} ${FOLDER}/$1 CACHE PATH \\"\\")" >>${DOWNLOADS}
}
# Has FetchContent take the installed package $2 for the download that the project calls $1.
use_cmake_package() {
  mkdir -p "${FOLDER}/$1"
  { echo "set(package $2)"; cat <<'END'; } >"${FOLDER}/$1/CMakeLists.txt"
find_package(\${package} CONFIG REQUIRED GLOBAL)
# In a library's source, its targets also have names without the namespace.
get_directory_property(targets IMPORTED_TARGETS)
foreach (target IN LISTS targets)
  string(REGEX REPLACE "^\${package}::" "" bare \${target})
  if(NOT TARGET \${bare})
    add_library(\${bare} INTERFACE)
    target_link_libraries(\${bare} INTERFACE \${target})
  endif()
endforeach ()
# Projects include a library's modules from these folders of its source.
foreach (folder extras contrib scripts/cmake)
  file(COPY \${\${package}_DIR}/ DESTINATION \${CMAKE_CURRENT_SOURCE_DIR}/\${folder})
endforeach ()
END
  remember_cmake_download "$1"
}
prefetch_cmake() {
  local fetched=$PWD/.fetched source name
  # A download may be made from these, so they are read where set-up's reading counts.
  (cd "$OLDPWD" && git ls-files -z '*.patch' '*.diff' '*.tar.*' '*.tgz' '*.zip' | xargs -0r head -qc1 >/dev/null)
  mkdir -p ${FOLDER}
  touch ${DOWNLOADS}
  "$@" -DFETCHCONTENT_BASE_DIR="$fetched"
  for source in "$fetched"/*-src; do
    [ -d "$source" ] || continue
    name=$(basename "$source" -src)
    rm -rf "${FOLDER}/$name"
    mv "$source" "${FOLDER}/$name"
    remember_cmake_download "$name"
  done
}`;

export const setup: SetupRules = {
  installCommands: [/^(prefetch cmake|use_cmake_package) .*$/],
  unfreeze: [],
  shellFunctions: SHELL_FUNCTIONS,
  provideTools: async (project) => [
    ...(project.calls("use_cmake_package") ? ["export -f use_cmake_package remember_cmake_download"] : []),
    ...providePrefetch(project, "cmake", "prefetch_cmake remember_cmake_download"),
  ],
  scripts: [],
  packaging: [],
  installHooks: null,
  virtualEnvironment: null,
  warmUp: null,
};
