# Installs the other OpenCL drivers under .tools, with the helpers of scripts/setup.sh. They stay out of
# /etc/OpenCL/vendors; drivers.ts chooses one at a time.

# unpack_from_backports FOLDER PACKAGE...
# Unpacks packages of Debian 12's backports, with those of their dependencies that the system lacks. It uses the mirror
# that apt already has and package lists of its own, so the system's packages and sources stay as they are.
unpack_from_backports() {
  local folder=$1 work=$1.download mirror suite archive
  shift
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$2 == "bookworm" && !found++ { print $1 }')
  [ -n "$mirror" ] || { say "$* is taken from Debian 12's backports, and apt has no source for Debian 12"; return 1; }
  say "unpacking $* from Debian's backports into $folder"
  rm -rf "$work"
  mkdir -p "$work"/{lists,archives}/partial "$work"/{root,parts} || return
  for suite in bookworm bookworm-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)"
    -o Acquire::Retries=3 -o Debug::NoLocking=1)
  local download=(-y --download-only --reinstall --no-install-recommends --target-release bookworm-backports install)
  { "${apt[@]}" update && "${apt[@]}" "${download[@]}" "$@"; } >/dev/null </dev/null || return
  for archive in "$work"/archives/*.deb; do dpkg-deb --extract "$archive" "$work/root" || return; done
  rm -rf "$folder" && mv "$work/root" "$folder" && rm -rf "$work"
}

need_rusticl() {
  # rusticl reads its built-in functions from this fixed path.
  [ -e /usr/lib/clc/spirv64-mesa3d-.spv ] || apt_install rusticl libclc-15 || return
  [ -d "$tools/rusticl25" ] || unpack_from_backports "$tools/rusticl25" mesa-opencl-icd
}

need_other_drivers() {
  [ -d "$tools/pocl7/etc/OpenCL/vendors" ] || conda_install 'PoCL 7' "$tools/pocl7" pocl=7.1 || return
  [ -d "$tools/intel/etc/OpenCL/vendors" ] ||
    conda_install "Intel's CPU runtime" "$tools/intel" intel-opencl-rt=2026.2 || return
  need_rusticl
}
