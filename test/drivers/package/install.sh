# What the tests of the packages need besides packaging/install.sh: the tools of a desktop.

need_desktop_tools() {
  has update-desktop-database && has update-mime-database && has gio && has xwininfo ||
    apt_install 'the tests of the packages' desktop-file-utils shared-mime-info libglib2.0-bin x11-utils
}
