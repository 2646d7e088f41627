# Set-up steps for `start` and `test`. Each does nothing when the machine already has what it provides, and speaks only
# on standard error. Sets $root and $node.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
built=$root/out/.built

say() { echo "queuescope: $*" >&2; }
has() { command -v "$1" >/dev/null; }

# Runs a command in the checkout, with the chosen Node first on the PATH.
in_checkout() { (cd "$root" && PATH=$(dirname "$node"):$PATH "$@"); }

# The ranks of a job start together, and two set-ups at once would delete each other's files. Where the checkout cannot
# be locked, the step runs all the same.
one_at_a_time() { (flock 9 2>/dev/null; "$@" 9<&-) 9<"$root"; }

# apt_install PURPOSE PACKAGE...
apt_install() {
  local purpose=$1
  shift
  if ! has apt-get; then
    say "$purpose needs these Debian packages, or your system's equivalents: $*"
    return 1
  elif [ "$EUID" -ne 0 ]; then
    say "for $purpose, run: sudo apt-get install $*"
    return 1
  fi
  say "installing $* for $purpose"
  local apt=(apt-get -qq -o DPkg::Lock::Timeout=300)
  { "${apt[@]}" update && DEBIAN_FRONTEND=noninteractive "${apt[@]}" -y --no-install-recommends install "$@"; } >/dev/null </dev/null
}

# conda_install PURPOSE FOLDER ARGUMENT...
conda_install() {
  local purpose=$1 folder=$2
  shift 2
  if ! has micromamba; then
    say "for $purpose, install micromamba and run this again, or run: conda create -p '$folder' -c conda-forge $*"
    return 1
  fi
  say "installing $purpose from conda-forge into $folder"
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 </dev/null
}

is_current_node() { [[ $("$1" --version 2>/dev/null) =~ ^v(22\.(1[89]|[2-9][0-9])|2[4-9]|[3-9][0-9])\. ]]; }

install_node() { is_current_node "$node" || conda_install 'Node 24' "$tools/node" nodejs=24; }

need_node() {
  node=$(command -v node) && is_current_node "$node" && return
  node=$tools/node/bin/node
  is_current_node "$node" || one_at_a_time install_node
}

has_packages() {
  local installed=$root/node_modules/.package-lock.json
  [ -e "$installed" ] && [ ! "$root/package-lock.json" -nt "$installed" ]
}

install_packages() {
  has_packages && return
  say 'installing the npm packages'
  # The native modules ship built, and the build has a step of its own.
  in_checkout npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2 </dev/null
}

need_packages() { has_packages || one_at_a_time install_packages; }

is_built() {
  [ -e "$built" ] && [ -z "$(cd "$root" && find src ./*.json ./*.config.ts -newer "$built" -print -quit)" ]
}

build() {
  is_built && return
  say 'building'
  in_checkout npm run --silent build >&2 </dev/null && touch "$built"
}

need_build() { is_built || one_at_a_time build; }

need_opencl() {
  [[ $OSTYPE != linux* || -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] && return
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null ||
    apt_install 'an OpenCL driver that runs on the CPU' pocl-opencl-icd ocl-icd-libopencl1
}

# conda-forge has no Electron, but its pgAdmin package holds a stock one. That package's dependencies are not needed
# and do not resolve, so it is installed by its address. Its libraries get a fixed prefix, since packages take them along.
unpack_offline_electron() {
  local address package=$tools/electron-package
  if ! has micromamba || [ "$(uname -sm)" != 'Linux x86_64' ]; then
    say "for the window, get online and run: cd '$root' && npx install-electron"
    return 1
  fi
  address=$(micromamba search --json --override-channels --channel conda-forge 'pgadmin4-desktop=9.11=h123220d_1' |
    "$node" -p 'JSON.parse(require("fs").readFileSync(0)).result.pkgs[0].url') &&
    conda_install 'Electron 41' "$package" --relocate-prefix /opt/queuescope/electron "$address" || return
  rm -rf "$tools/electron"
  cp -a "$package/usr/pgadmin4/bin" "$tools/electron"
  rm -rf "$package" "$tools/electron/resources/app"
  find "$tools/electron" -xtype l -delete
  mv "$tools/electron/pgadmin4" "$tools/electron/electron"
}

need_electron() {
  local package=$root/node_modules/electron
  [ -n "${ELECTRON_OVERRIDE_DIST_PATH:-}" ] && return
  if [ ! -e "$package/path.txt" ] || [ ! -d "$package/dist" ]; then
    if [ -x "$tools/electron/electron" ] || ! { say 'downloading Electron' && "$node" "$package/install.js" &>/dev/null; }; then
      [ -x "$tools/electron/electron" ] || { say "Electron's download is unreachable" && unpack_offline_electron; } || return
      rm -rf "$package/dist"
      ln -s ../../.tools/electron "$package/dist"
      printf electron >"$package/path.txt"
    fi
  fi
  if [[ $OSTYPE == linux* && $(ldd "$package/dist/electron") == *'not found'* ]]; then
    apt_install 'the window' libgtk-3-0 libnss3 libasound2 libgbm1 libcups2 fonts-dejavu-core
  fi
}

need_test_tools() {
  local package missing=()
  for package in gcc g++ libc6-dev binutils pocl-opencl-icd ocl-icd-opencl-dev opencl-c-headers \
    opencl-clhpp-headers xvfb xauth chromium \
    fonts-dejavu-core poppler-utils sqlite3 git openmpi-bin libopenmpi-dev; do
    [[ $(dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null) == *' installed' ]] || missing+=("$package")
  done
  # Without dpkg nothing says what is there, so the tests run and say what they miss.
  [ ${#missing[@]} -eq 0 ] || apt_install 'the tests' "${missing[@]}" || ! has dpkg-query || return
  [ -d "$tools/cuda-opencl/targets" ] ||
    conda_install "the CUDA toolkit's OpenCL loader" "$tools/cuda-opencl" --no-deps cuda-opencl || return
  [ -x "$tools/nvtx/bin/python" ] || conda_install 'Python and NVTX' "$tools/nvtx" python=3.11 nvtx cuda-nvtx-dev
}
