import type { Ecosystem } from "../ecosystem";
import { failures } from "./failures";
import { pythonPackages } from "./packages";
import { patterns } from "./patterns";
import { pythonProposal } from "./proposal/propose";
import { pythonRegistries } from "./registries";
import { pythonSetup } from "./setup";
import { source } from "./source";
import { pythonPins } from "./toolchain";
import { tools } from "./tools";

const PRINT_EXECUTABLE = "import sys; print(getattr(sys, '_base_executable', sys.executable))";

/** Python, with pip, uv, Poetry, PDM and Pipenv. */
export const python: Ecosystem = {
  name: "python",
  packages: pythonPackages,
  proposal: pythonProposal,
  setup: pythonSetup,
  env: {
    always: {
      PDM_CHECK_UPDATE: "false",
      PDM_IGNORE_SAVED_PYTHON: "1",
      PIPENV_VERBOSITY: "-1",
      POETRY_KEYRING_ENABLED: "false",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      // Python trusts bytecode whose source has the same size and second, which a quick edit can leave unchanged.
      PYTHONDONTWRITEBYTECODE: "1",
      UV_CACHE_DIR: "/tmp/.uv",
      UV_LINK_MODE: "copy",
      UV_PYTHON_DOWNLOADS: "never",
    },
    installing: {
      PIP_CACHE_DIR: "/tmp/.pip",
      POETRY_CACHE_DIR: "/tmp/.poetry",
      PDM_CACHE_DIR: "/tmp/.pdm",
      PIPENV_CACHE_DIR: "/tmp/.pipenv",
    },
    relocking: {},
    offline: { PYRIGHT_PYTHON_IGNORE_WARNINGS: "1", PIP_RETRIES: "0", UV_OFFLINE: "1", UV_NO_SYNC: "1" },
    container: {},
  },
  registries: pythonRegistries,
  toolchain: {
    programs: [{ name: "python3", alias: "python", locate: { args: ["-Sc", PRINT_EXECUTABLE], prints: "file" } }],
    singleFiles: ["uv", "uvx"],
    packages: { python: "python", python3: "python" },
    shim: null,
    etc: [],
    binFolders: [".venv/bin", ".local/bin"],
    pins: pythonPins,
  },
  output: {
    litter: [
      "__pycache__/",
      "*.pyc",
      "*.egg-info/",
      ".venv/",
      ".tox/",
      ".nox/",
      ".pdm-python",
      ".pdm-build/",
      ".coverage",
      ".hypothesis/",
      ".pytest_cache/",
      ".mypy_cache/",
      ".ruff_cache/",
    ],
    buildFolders: [{ name: "htmlcov", beside: null }],
    installFolders: [".venv", "__pycache__"],
    generated: [/[._]pb2(_grpc)?\.\w+$/],
    noise: [/\/tmp\/[^\s/'"]+\/pytest-\d+/],
  },
  source,
  tools,
  failures,
  patterns,
};
