# Installs the other OpenCL drivers under .tools, with the helpers of scripts/setup.sh. They stay out of
# /etc/OpenCL/vendors; drivers.ts chooses one at a time.

# unpack_from_debian SUITE FOLDER PACKAGE...
# Unpacks packages of another Debian release, with all that they depend on. It uses the mirror that apt already has, and
# package lists of its own, so the system's packages and sources stay as they are.
unpack_from_debian() {
  local suite=$1 folder=$2 work=$2.download mirror archive
  shift 2
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$1 ~ /\/debian\/$/ && !found++ { print $1 }')
  [ -n "$mirror" ] || { say "apt has no Debian mirror from which to get $*"; return 1; }
  say "unpacking $* from Debian $suite into $folder"
  rm -rf "$work"
  mkdir -p "$work"/{lists,archives}/partial "$work"/{root,parts} && touch "$work/status" || return
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
    -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3 -o Debug::NoLocking=1)
  { "${apt[@]}" update && "${apt[@]}" -y --download-only --no-install-recommends install "$@"; } >/dev/null </dev/null || return
  for archive in "$work"/archives/*.deb; do dpkg-deb --extract "$archive" "$work/root" || return; done
  rm -rf "$folder" && mv "$work/root" "$folder" && rm -rf "$work"
}

# conda-forge has no rusticl, and Debian 12's backport of Mesa 25 is built without it. Debian 13's needs that release's C
# library, so that is unpacked beside the driver, and only the programs that use the driver are started with it.
need_rusticl() {
  local folder=$tools/rusticl25
  # rusticl reads its built-in functions from this fixed path.
  [ -e /usr/lib/clc/spirv64-mesa3d-.spv ] || apt_install rusticl libclc-15 || return
  [ -L "$folder/usr/lib/lib" ] && return
  unpack_from_debian trixie "$folder" mesa-opencl-icd || return
  # Clang looks for its headers in ../lib from its own library.
  (cd "$folder/usr/lib" && ln -s llvm-*/lib lib)
}

need_other_drivers() {
  [ -d "$tools/pocl7/etc/OpenCL/vendors" ] || conda_install 'PoCL 7' "$tools/pocl7" pocl=7.1 || return
  [ -d "$tools/intel/etc/OpenCL/vendors" ] ||
    conda_install "Intel's CPU runtime" "$tools/intel" intel-opencl-rt=2026.2 || return
  need_rusticl
}
