# `make dist` stages build/package and sets the variables.
name: scope-search
version: ${VERSION}
arch: ${ARCH}
section: utils
priority: optional
maintainer: The Scope authors
license: MIT
description: |-
  Circle to search for the Linux desktop
  Press a hotkey, draw around anything on the screen, and read an answer
  with its sources. Only the pixels inside the line leave the machine.

contents:
  - {src: build/package/usr, dst: /usr}
  - {src: packaging/deb/apparmor, dst: /usr/share/scope-search/apparmor, packager: deb, file_info: {mode: 0644}}

deb:
  compression: xz
  triggers:
    # An upgrade of the system may bring an AppArmor that needs the profile.
    interest_noawait: [/etc/apparmor.d/abi]

archlinux:
  packager: The Scope authors

rpm:
  buildhost: localhost

overrides:
  deb:
    depends:
      - bubblewrap (>= 0.6.1)
      - ca-certificates
      - libc6 (>= ${GLIBC})
      - libgtk-3-0t64 | libgtk-3-0 (>= 3.24)
      - libgtk-layer-shell0 (>= 0.6)
      - tesseract-ocr
      - tesseract-ocr-eng
      - xdg-utils
    recommends:
      - libheif1
      - libheif-plugin-dav1d
      - libheif-plugin-libde265
      - libpipewire-0.3-0t64 | libpipewire-0.3-0
      - gnome-keyring | kwallet6 | libkf5wallet-bin | keepassxc
    scripts:
      postinstall: packaging/deb/postinst
      preremove: packaging/deb/prerm
  rpm:
    depends: [bubblewrap >= 0.6.1, ca-certificates, "glibc >= ${GLIBC}", gtk3, gtk-layer-shell, tesseract, tesseract-langpack-eng, xdg-utils]
    recommends: [libheif, pipewire-libs]
  archlinux:
    depends: [bubblewrap, ca-certificates, glibc, gtk3, gtk-layer-shell, libheif, tesseract, tesseract-data-eng, xdg-utils]
