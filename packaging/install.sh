# The set-up step for packaging, after scripts/setup.sh. packaging/tools.ts names the same folders.

need_packaging_tools() {
  if [ "$(uname -sm)" != 'Linux x86_64' ] || ! has dpkg-deb; then
    say 'packages are built on x86-64 Debian or Ubuntu'
    return 1
  fi
  # The compiler must be as portable as the C library, since the recorder holds a copy of its libgcc.
  [ -x "$tools/package-compiler/bin/x86_64-conda-linux-gnu-gcc" ] ||
    conda_install 'a compiler for glibc 2.17' "$tools/package-compiler" gcc_impl_linux-64=14 sysroot_linux-64=2.17 ||
    return
  # Otherwise its OpenSSL would look for its configuration in this checkout, on every machine.
  [ -x "$tools/package-node/bin/node" ] ||
    conda_install "the packages' Node" "$tools/package-node" --relocate-prefix /opt/queuescope/node nodejs=24
}
