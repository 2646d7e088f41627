# What the tests of the packages need besides packaging/install.sh.

need_desktop_tools() {
  has update-desktop-database && has update-mime-database && has gio && has xwininfo ||
    apt_install 'the tests of the packages' desktop-file-utils shared-mime-info libglib2.0-bin x11-utils
}

# That of Red Hat Enterprise Linux 8, which many clusters run.
need_old_c_library() {
  [ -d "$tools/glibc-2.28/x86_64-conda-linux-gnu" ] || conda_install 'glibc 2.28' "$tools/glibc-2.28" sysroot_linux-64=2.28
}
